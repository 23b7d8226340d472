// Immediate dominators by the Semi-NCA algorithm, in O(E log N) time and with no recursion.
//
// Nodes are renumbered in depth-first order from 1. Number 0 is a virtual node that holds all the roots.
#pragma once

#include "analyzer/graph/degrees.h"
#include "analyzer/graph/parents.h"

// An edge outside the search tree.
typedef struct {
    uint32_t target; // a node while the search runs, and then its number
    uint32_t source; // a number
} SideEdge;

// The side edges as the search leaves them. As pairs they would not fit beside the graph.
typedef struct {
    uint64_t *marks; // a bit for each edge of the graph
    SideEdge *pairs; // those whose place in the graph was no longer known
    uint64_t pair_count;
} FoundEdges;

// The side edges by range of their targets' numbers, from the highest range down.
typedef struct {
    SideEdge *items;
    unsigned range_bits;
    size_t range_count;
    uint64_t *starts; // of each range, and one more
} SideEdges;

typedef struct {
    uint32_t count;    // of numbers in use, 0 included
    uint32_t *numbers; // for each node; 0 if it is unreachable
    uint32_t *above;   // for each number, its immediate dominator, once they are solved
    Parents parents;
    FoundEdges found;
    SideEdges side_edges;
} Dominators;

static inline NumberRange dominators_range(const Dominators *dominators, size_t range) {
    const SideEdges *edges = &dominators->side_edges;
    uint32_t first = (uint32_t)(edges->range_count - 1 - range) << edges->range_bits;
    return (NumberRange){first, first + MIN(1U << edges->range_bits, dominators->count - first)};
}

// `shared` has a bit for each object that more than one edge may lead to. The graph's first edges become the
// numbers, and nothing else of it is changed.
Dominators dominators_search(const Graph *graph, const Degrees *degrees, const ObjectList *roots,
                             const uint64_t *shared);
// Uses up the rest of the graph.
void dominators_gather_side_edges(Dominators *dominators, Graph *graph, const Degrees *degrees,
                                  unsigned threads);
// The last step. It leaves only `numbers` and `above`.
void dominators_solve(Dominators *dominators, unsigned threads);
void dominators_destroy(Dominators *dominators);
