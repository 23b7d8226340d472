// How the entries of a collection are found. Others ask collections.h.
#pragma once

#include "analyzer/heap/class_roles.h"
#include "analyzer/heap/query.h"

// Views of views and wrappers of wrappers go no deeper, so a cycle of them ends.
enum { MOST_LAYERS = 8 };

typedef struct {
    uint64_t most;  // entries
    bool is_sample; // they are to be taken evenly from the whole
    unsigned depth; // views above this collection
    EntryVisitor *visit;
    void *context;
    uint64_t *steps_left; // if it is not NULL, the walk counts it down and stops at 0
} EntryRequest;

// A walk leaves the views that it meets to this, which walks what they show (collection_views.h).
typedef void ViewWalker(Query *query, ObjectIndex view, EntryRequest request);

// Returns how many entries were handed over.
uint64_t collection_walk(Query *query, ObjectIndex collection, EntryRequest request, ViewWalker *walk_view);
// The same into an array, without the request's visitor. Release the items with free().
Entries collection_gather(Query *query, ObjectIndex collection, EntryRequest request, ViewWalker *walk_view);
// The part that has all of the collection's entries, if its row begins with one; or NO_OBJECT.
ObjectIndex collection_first_part(const Heap *heap, ObjectIndex collection);
