// The heap model worked out from its definitions, with no regard for speed.
#pragma once

#include "tests/graph/sample.h"

typedef struct {
    NodeId target;
    Slot slot;
} NaiveEdge;

// The vertices are the sample's nodes, then its frames, and last the top, which holds the roots.
typedef struct {
    ARRAY(NaiveEdge) edges;
    Reachability level;
    uint32_t distance; // from the top, counting no frames
    NodeId dominator;  // may be a frame
    NodeId object;     // a frame's thread; otherwise the vertex itself
    uint64_t size, retained;
} Vertex;

typedef struct {
    Vertex *vertices;
    NodeId top;
    ARRAY(NodeId) reachable; // each comes after its dominator
} Naive;

Naive naive_solve(const Sample *sample);
void naive_destroy(Naive *naive);

// Whether the edge is among the strongest that lead to its target. Only those retain.
bool naive_holds(const Naive *naive, NodeId source, NaiveEdge edge);
// The bytes of the chosen classes' instances and of all that they dominate.
uint64_t naive_retained_by(const Naive *naive, const Sample *sample,
                           const bool is_chosen[SAMPLE_CLASS_COUNT]);
