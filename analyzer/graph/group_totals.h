// The retained size of each class, package and loader. An instance that another of its group dominates is
// already in that one's retained size, and is not added again.
#pragma once

#include "analyzer/graph/dominators.h"
#include "analyzer/graph/weights.h"
#include "analyzer/store/classes.h"

// Uses up the tree and the sizes. A frame's class is the count of classes. Sets each class's retained size,
// and writes the totals of packages and loaders.
void group_totals_run(Classes *classes, Dominators *dominators, Weights retained, Store *store);
