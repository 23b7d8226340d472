// A part of the dominator tree.
#pragma once

#include "analyzer/queries/page.h"
#include "analyzer/views/heap.h"

typedef struct {
    ObjectIndex top_object; // NO_OBJECT for the top of the tree
    uint64_t depth;
    Page page;               // of the top object's children. Each object below has as many, from its first.
    uint64_t least_retained; // smaller objects are not opened
} TreePart;

// Returns the table.
DocNode *view_dominators(DocNode *parent, Query *query, TreePart part);
