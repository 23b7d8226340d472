// The dominator tree with like objects as one row.
#pragma once

#include "analyzer/views/heap.h"

// Shows up to `width` rows under each, down to `depth` levels, and none below a 2,000th of the heap.
void view_dominator_groups(DocNode *parent, Query *query, uint64_t depth, uint64_t width);
