// The arrays of a dump that have the class and the length of a sampled one.
#pragma once

#include "analyzer/evidence/recording_sites.h"
#include "analyzer/heap/query.h"

typedef struct {
    Objects chosen; // evenly, if there are many
    uint64_t count;
    unsigned halvings;
} LikeArrays;

typedef struct {
    ARRAY(LikeArrays) groups;
    Map positions; // of those, by class and length
} LikeArraysTable;

// One scan, for the samples that are long arrays: short ones of any length are everywhere.
LikeArraysTable like_arrays_find(Query *query, OldObjects samples);
// The position of the sample's group, or MAP_MISSING.
uint64_t like_arrays_group(const LikeArraysTable *table, const OldObject *sample);
void like_arrays_destroy(LikeArraysTable *table);
