// Collections whose entries lie in another: key sets, sublists, ranges, multimaps and sets of bits. Others
// ask collections.h.
#pragma once

#include "analyzer/heap/collection_walk.h"

static inline bool roles_are_a_view(const ClassRoles *roles) {
    return roles->backing || roles->bits;
}

// The request must have a visitor.
void collection_view_walk(Query *query, ObjectIndex object, EntryRequest request);
// The collection that has as many entries as the view, or NO_OBJECT.
ObjectIndex collection_view_same_size(Query *query, ObjectIndex object);
// Counts the entries of a range or a set of bits. -1 for other views, and if the dump does not tell.
int64_t collection_view_count(Query *query, ObjectIndex object);
// The number that the collection keeps of its size, or -1.
int64_t collection_counter(Query *query, ObjectIndex collection);
