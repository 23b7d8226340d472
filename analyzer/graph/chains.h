// What a breadth-first search leaves behind: the last step of each object's chain from a root.
//
// A search only marks the edges that it takes, which costs a bit for each edge and not a word for each
// object. The marks become columns afterwards, on all threads.
#pragma once

#include "analyzer/graph/graph.h"
#include "base/long_array.h"

typedef struct {
    ObjectIndex thread, object;
} LocalStep;

// An object that no step leads to is a root or unreachable.
typedef struct {
    uint64_t *edges; // a bit for each
    LONG_ARRAY(LocalStep) locals;
} Chains;

// Writes the columns of holders, their labels, and the nearest. No edge may have been changed.
void chains_save(const Chains *owners, const Chains *shortest, const Graph *graph, Store *store,
                 unsigned threads);
void chains_destroy(Chains *chains);
