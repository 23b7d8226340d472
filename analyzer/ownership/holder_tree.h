// The tree in which each object hangs under its holder. Each object has a place, such that what is under it
// has the places that follow its own.
#pragma once

#include "analyzer/heap/query.h"

typedef uint32_t Place;

typedef struct {
    Place end;             // the first place that is not at or under this one
    uint32_t bytes_before; // of all earlier places, but only the low 32 bits
} TreeNode;

typedef struct {
    Place *places;      // by object
    TreeNode *nodes;    // by place, and one more
    ARRAY(Place) wraps; // where the rest of `bytes_before` goes up by one
} HolderTree;

// After a cancellation, all objects have one place.
HolderTree holder_tree_build(Query *query);
void holder_tree_destroy(HolderTree *tree);

// Also true for the place itself.
static inline bool holder_tree_is_under(const HolderTree *tree, Place place, Place above) {
    return place >= above && place < tree->nodes[above].end;
}

// Of the objects from one place up to another.
static inline uint64_t holder_tree_bytes(const HolderTree *tree, Place first, Place end) {
    uint64_t bytes = (uint64_t)tree->nodes[end].bytes_before - tree->nodes[first].bytes_before;
    for (size_t i = 0; i < tree->wraps.count && tree->wraps.items[i] <= end; i++)
        bytes += (uint64_t)(tree->wraps.items[i] > first) << 32;
    return bytes;
}
