// The retained size of each class, package and loader. An instance that another of its group dominates is
// already in that one's retained size, and is not added again.
#pragma once

#include "analyzer/graph/dominators.h"
#include "analyzer/graph/weights.h"
#include "analyzer/store/classes.h"

// Depth-first numbers do not keep what a node dominates together. This order does.
typedef struct {
    uint32_t count;
    uint32_t *numbers; // by place
    uint32_t *ends;    // by number: the place after all that it dominates
} TreeOrder;

TreeOrder group_totals_order(const Dominators *dominators);
// Frees the order. A frame's class is the count of classes. Sets each class's retained size, and writes the
// totals of packages and loaders.
void group_totals_run(Classes *classes, TreeOrder order, Weights retained, Store *store);
