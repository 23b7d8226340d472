// Immediate dominators by the Semi-NCA algorithm, in O(E log N) time and with no recursion.
//
// Nodes are renumbered in depth-first order from 1. Number 0 is a virtual node that holds all the roots.
#pragma once

#include "analyzer/graph/graph.h"

typedef struct {
    uint32_t target; // a node while the search runs, and then its number
    uint32_t source; // a number
} SideEdge;

// Each number's parent in the search. Most lie just before their child, and take one byte.
typedef struct {
    uint8_t *gaps; // 0 for a parent that is in `far`
    uint32_t *far; // in the order of the children
    uint32_t far_count;
} Parents;

// Numbers are added in rising order, and taken in falling order.
static inline void parents_add(Parents *parents, uint32_t number, uint32_t parent) {
    uint8_t gap = parents->gaps[number] = number - parent > UINT8_MAX ? 0 : (uint8_t)(number - parent);
    parents->far[parents->far_count] = parent;
    parents->far_count += gap == 0;
}

static inline uint32_t parents_take(Parents *parents, uint32_t number) {
    uint8_t gap = parents->gaps[number];
    uint32_t far = parents->far[parents->far_count - 1];
    parents->far_count -= gap == 0;
    return gap ? number - gap : far;
}

typedef struct {
    uint32_t count;    // of numbers in use, 0 included
    uint32_t *numbers; // for each node; 0 if it is unreachable
    uint32_t *above;   // for each number, its immediate dominator, once they are solved
    Parents parents;
    SideEdge *side_edges; // those outside the search tree
    uint64_t side_edge_count;
} Dominators;

// `shared` has a bit for each object that more than one edge may lead to. The graph is used up: its first
// edges become the numbers.
Dominators dominators_search(Graph *graph, const ObjectList *roots, const uint64_t *shared);
void dominators_sort_side_edges(Dominators *dominators, unsigned threads);
// The last step. It leaves only `numbers` and `above`.
void dominators_solve(Dominators *dominators);
void dominators_destroy(Dominators *dominators);
