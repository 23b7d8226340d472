// How the entries of a collection are found. Others ask collections.h.
#pragma once

#include "analyzer/heap/class_roles.h"

// Views of views and wrappers of wrappers go no deeper, so a cycle of them ends.
enum { MOST_LAYERS = 8 };

typedef struct {
    uint64_t most;  // entries
    bool is_sample; // they are to be taken evenly from the whole
    unsigned depth; // views above this collection
    EntryVisitor *visit;
    void *context;
} EntryRequest;

// Returns how many entries were handed over.
uint64_t collection_walk(Query *query, ObjectIndex collection, EntryRequest request);
// The same into an array, without the request's visitor. Release the items with free().
Entries collection_gather(Query *query, ObjectIndex collection, EntryRequest request);
// The object in that slot, or NO_OBJECT, which it also accepts.
ObjectIndex collection_slot(const Heap *heap, ObjectIndex object, Slot slot);
