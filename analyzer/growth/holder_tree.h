// The tree in which each object hangs under its holder, numbered so that what is under an object is one
// range of places.
#pragma once

#include "analyzer/heap/heap.h"

typedef struct {
    // By object.
    ObjectIndex *parents; // its own number at the top
    uint32_t *places;
    uint32_t *counts; // of the objects at or under it, which have the places from its own on
    uint64_t *bytes;  // of those
    // By place.
    ObjectIndex *objects;
} HolderTree;

HolderTree holder_tree_build(Heap *heap);
void holder_tree_destroy(HolderTree *tree);

// Also true for the object itself.
static inline bool holder_tree_is_under(const HolderTree *tree, ObjectIndex object, ObjectIndex above) {
    return tree->places[object] - tree->places[above] < tree->counts[above];
}
