// Sizes by the name of a class or an owner, which is all that two dumps have in common.
#pragma once

#include "analyzer/heap/heap.h"

typedef struct {
    const char *name;
    uint64_t objects, bytes;
} NamedSize;

// Sorted by name.
typedef struct {
    NamedSize *items;
    size_t count;
} NamedSizes;

// The instances and shallow bytes of all classes that have any.
NamedSizes named_sizes_of_classes(const Heap *heap, Arena *arena);
// Sorts them and adds up those of one name.
void named_sizes_merge(NamedSizes *sizes);
// Zeros for a name that is not there.
NamedSize named_sizes_find(NamedSizes sizes, const char *name);
