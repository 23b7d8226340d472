// What keeps objects alive when some references are taken to be null, and every independent holder.
#pragma once

#include "analyzer/ownership/holder_search.h"
#include "analyzer/views/heap.h"

// Under the key `holders`. People see the chains of the first `shown`, and only the names of the others. If
// `known` is not NULL, they have seen that owner's chain already.
void view_holders(DocNode *parent, const Heap *heap, Holders holders, uint64_t shown, const char *known);

// A chain that the cuts leave, or with `wants_all` every holder.
void view_object_holders(DocNode *parent, Cuts *cuts, ObjectIndex object, bool wants_all,
                         ViewOptions options);
// Every holder of the instances of the chosen classes, and how many of those the cuts free.
void view_class_holders(DocNode *parent, Cuts *cuts, const bool *is_chosen, ViewOptions options);
