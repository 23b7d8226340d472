// What the instances of any set of classes retain together, from the dominator tree. An instance that another
// of them dominates is in that one's size already, and is not added again.
#pragma once

#include "analyzer/heap/query.h"

// `is_chosen` is by class. Unless it is NULL, `largest` gets the instance that retains most, or NO_OBJECT;
// without it, a single class is answered at once from the totals that the index has.
uint64_t retained_set_of_classes(Query *query, const bool *is_chosen, ObjectIndex *largest);
// The same for distinct objects.
uint64_t retained_set_of_objects(const Heap *heap, Objects objects);
