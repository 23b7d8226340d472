// The depth-first search that numbers the nodes and finds the side edges: those outside its tree.
//
// Numbers start at 1. Number 0 is a virtual node that holds all the roots.
#pragma once

#include "analyzer/graph/degrees.h"
#include "analyzer/graph/parents.h"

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

typedef struct {
    uint32_t count;    // of numbers in use, 0 included
    uint32_t *numbers; // for each node; 0 if it is unreachable
    Parents parents;
    FoundEdges found;
} SearchTree;

// `shared` has a bit for each object that more than one edge may lead to. The graph's first edges become the
// numbers, and nothing else of it is changed.
SearchTree depth_first_search(const Graph *graph, const Degrees *degrees, const ObjectList *roots,
                              const uint64_t *shared);
