// The first half of Semi-NCA. A node's semidominator is the lowest node from which a path leads to it through
// higher nodes alone. Most nodes have their parent, and are left out.
#pragma once

#include "analyzer/graph/side_edges.h"

typedef struct {
    uint64_t *is_lowered; // a bit for each number whose semidominator is below its parent
    uint32_t *lowest;     // those semidominators, in rising order within each range of side edges
    uint32_t *starts;     // where each range has them
} Semidominators;

// The edges themselves are used up.
Semidominators semidominators_find(const Parents *parents, const SideEdges *edges, unsigned threads);
void semidominators_destroy(Semidominators *semis);
