// Growth since a baseline.
#pragma once

#include "analyzer/growth/growth.h"
#include "analyzer/views/heap.h"

// Says what makes the two hard to compare: a truncated earlier dump, or another size of references.
void view_growth_caveats(DocNode *parent, Query *query, const Baseline *earlier);
// The heap's totals before and after, under the key `totals`.
void view_growth_totals(DocNode *parent, const Growth *growth);
// The owners that grew, each with its chain, under the key `growth`. Returns that list.
DocNode *view_grown_owners(DocNode *parent, Query *query, const Growth *growth, ViewOptions options);
// The same for classes, under the key `classes`.
void view_grown_classes(DocNode *parent, Query *query, const Growth *growth, ViewOptions options);
