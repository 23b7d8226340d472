// What would be freed with a set of objects together, by class.
#pragma once

#include "analyzer/ownership/cuts.h"
#include "analyzer/queries/page.h"

typedef struct {
    ClassIndex klass;
    uint64_t objects, bytes;
} FreedClass;

typedef struct {
    PAGED(FreedClass) classes; // the largest first
    uint64_t objects, bytes;   // of all pages
} FreedClasses;

// It takes what freed_find() does.
FreedClasses freed_classes_find(Cuts *cuts, const ObjectIndex *objects, size_t count, Page page,
                                Arena *arena);
