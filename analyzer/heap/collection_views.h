// Collections whose entries lie in another: key sets, sublists, ranges, multimaps and sets of bits. Others
// ask collections.h.
#pragma once

#include "analyzer/heap/collection_walk.h"

// The request must have a visitor.
void collection_view_walk(Query *query, ObjectIndex object, EntryRequest request);
// As collection_size(). A view is measured by what it shows of another collection. It is also -1 if counting
// the entries uses up `steps_left`, which may be NULL.
int64_t collection_measure(Query *query, ObjectIndex collection, uint64_t *steps_left);
