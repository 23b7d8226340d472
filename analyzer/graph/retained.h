// From the dominator tree to retained sizes: of each object and frame, and of each class, package and loader.
#pragma once

#include "analyzer/graph/dominators.h"
#include "analyzer/store/classes.h"
#include "analyzer/store/stacks.h"
#include "analyzer/store/summary.h"

typedef struct {
    Store *store; // with the class, shallow and reachability columns written
    uint32_t object_count, node_count;
    unsigned threads;
    // These get their totals.
    Classes *classes;
    Stacks *stacks;
    Summary *summary;
} RetainedJob;

// Uses up the solved dominators. Writes the dominator and retained columns and the totals of packages and
// loaders.
void retained_run(const RetainedJob *job, Dominators *dominators);
