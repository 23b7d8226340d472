// The side edges, partitioned by the range of their targets' numbers from the highest range down.
#pragma once

#include "analyzer/graph/depth_first.h"

typedef struct {
    SideEdge *items;
    uint64_t *starts; // of each range, and one more
    size_t range_count;
    unsigned range_bits;
    uint32_t number_count;
} SideEdges;

static inline NumberRange side_edges_range(const SideEdges *edges, size_t range) {
    uint32_t first = (uint32_t)(edges->range_count - 1 - range) << edges->range_bits;
    return (NumberRange){first, first + MIN(1U << edges->range_bits, edges->number_count - first)};
}

// Uses up the tree's found edges and the graph, whose memory is given back as fast as the partitions grow.
SideEdges side_edges_gather(SearchTree *tree, Graph *graph, const Degrees *degrees, unsigned threads);
// The ranges can still be asked for afterwards.
void side_edges_drop(SideEdges *edges);
