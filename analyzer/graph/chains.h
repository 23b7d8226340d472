// What a breadth-first search leaves behind: the last step of each object's chain from a root.
//
// A search only marks the edges that it takes, which costs a bit for each edge and not a word for each
// object. The marks become columns afterwards.
#pragma once

#include "analyzer/graph/degrees.h"
#include "base/long_array.h"

typedef struct {
    ObjectIndex thread, object;
} LocalStep;

// An object that no step leads to is a root or unreachable.
typedef struct {
    uint64_t *edges; // a bit for each
    LONG_ARRAY(LocalStep) locals;
} Chains;

// These write the columns of holders and the nearest, and that of the holders' labels. The column of slots
// must be written, and no edge that a chain takes may have been redirected.
void chains_save_steps(const Chains *owners, const Chains *shortest, const Graph *graph,
                       const Degrees *degrees, Store *store);
void chains_save_labels(const Chains *owners, const Graph *graph, const Degrees *degrees, Store *store);
void chains_destroy(Chains *chains);
