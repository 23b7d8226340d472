// The objects that one object is built from: those it reaches by fields, up to the first collection on each
// way. They are found by structure alone, so the wrappers of any library are seen through.
#pragma once

#include "analyzer/ownership/cross_references.h"

enum { MOST_DELEGATES = 128 };

typedef struct {
    ObjectIndex items[MOST_DELEGATES]; // the object itself, and then the others, the nearest first
    size_t count;
} Delegates;

typedef bool DelegateFilter(void *context, ObjectIndex object);

// Hubs and boundaries are left out, and so is what `admits` refuses, unless it is NULL. A thread that a class
// outside the JDK refers to is among them, for the sake of its task and its own fields. Threads may share
// this.
void delegates_find(Delegates *delegates, const Heap *heap, const OwnerList *list,
                    const CrossReferences *crossing, ObjectIndex object, DelegateFilter *admits,
                    void *context);
