// Immediate dominators by the Semi-NCA algorithm, in O(E log N) time and with no recursion.
#pragma once

#include "analyzer/graph/side_edges.h"

typedef struct {
    uint32_t count;    // of depth-first numbers in use, 0 included
    uint32_t *numbers; // for each node; 0 if it is unreachable
    uint32_t *above;   // for each number, its immediate dominator
} Dominators;

// Uses up the tree and its side edges.
Dominators dominators_solve(SearchTree *tree, SideEdges *edges, unsigned threads);
void dominators_destroy(Dominators *dominators);
