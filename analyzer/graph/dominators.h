// Immediate dominators by the Semi-NCA algorithm, in O(E log N) time and with no recursion.
//
// Nodes are renumbered in depth-first order from 1. Number 0 is a virtual node that holds all the roots.
#pragma once

#include "analyzer/graph/graph.h"

typedef struct {
    uint32_t target; // a node while the search runs, and then its number
    uint32_t source; // a number
} SideEdge;

typedef struct {
    uint32_t count;    // of numbers in use, 0 included
    uint32_t *numbers; // for each node; 0 if it is unreachable
    // For each number, its parent in the search, which dominators_solve() turns into its immediate dominator.
    uint32_t *above;
    SideEdge *side_edges; // those outside the search tree
    uint64_t side_edge_count;
} Dominators;

// `shared` has a bit for each object that more than one edge may lead to. The graph is not needed after this.
Dominators dominators_search(const Graph *graph, const ObjectList *roots, const uint64_t *shared);
void dominators_sort_side_edges(Dominators *dominators, unsigned threads);
// The last step. It leaves `numbers` alone, so other threads may read them meanwhile.
void dominators_solve(Dominators *dominators);
void dominators_destroy(Dominators *dominators);
