// The object graph in memory: for each node, a run of edges in one flat array.
#pragma once

#include "analyzer/store/schema.h"
#include "analyzer/store/store.h"
#include "base/long_array.h"

#include <assert.h>

enum { MANY_EDGES = 4096, KIND_BLOCK_EDGES = 64 };

typedef ARRAY(ObjectIndex) ObjectList;

typedef struct {
    uint64_t edge;
    ObjectIndex target;
} FormerTarget;

typedef struct {
    uint8_t of[KIND_BLOCK_EDGES];
} KindBlock;

typedef struct {
    uint32_t object_count;
    uint32_t node_count; // the objects, then any stack frames
    uint64_t object_edge_count, edge_count;
    // Where each node's edges start, and one entry more. Only the low 32 bits are kept; `wraps` lists the
    // entries at which the rest goes up by one.
    uint32_t *first_edges;
    ObjectList wraps;
    ObjectIndex *targets;
    // Few blocks of edges have one to a local or a referent. Those have their place in `kinds` here, plus
    // one.
    uint32_t *kind_blocks;
    LONG_ARRAY(KindBlock) kinds;
    uint64_t *arrays; // a bit for each object that has elements
    LONG_ARRAY(FormerTarget) redirected;
} Graph;

typedef struct {
    uint64_t first, end;
} EdgeRange;

static inline uint64_t graph_first_edge(const Graph *graph, uint32_t node) {
    uint64_t first = graph->first_edges[node];
    for (size_t i = 0; i < graph->wraps.count && graph->wraps.items[i] <= node; i++)
        first += (uint64_t)1 << 32;
    return first;
}

static inline uint32_t graph_degree(const Graph *graph, uint32_t node) {
    return graph->first_edges[node + 1] - graph->first_edges[node];
}

static inline EdgeRange graph_edges(const Graph *graph, uint32_t node) {
    uint64_t first = graph_first_edge(graph, node);
    return (EdgeRange){first, first + graph_degree(graph, node)};
}

// The slot of an edge to a local or a referent, and SLOT_FIRST for any other.
static inline Slot graph_edge_kind(const Graph *graph, uint64_t edge) {
    uint32_t place = graph->kind_blocks[edge / KIND_BLOCK_EDGES];
    return __builtin_expect(place, 0) ? graph->kinds.items[place - 1].of[edge % KIND_BLOCK_EDGES]
                                      : SLOT_FIRST;
}

void graph_set_edge_kind(Graph *graph, uint64_t edge, Slot slot);
void graph_drop_kinds(Graph *graph);

// A hash table lists its entries in no order of address, which defeats the cache. So when a node has at least
// this many children, the searches take them in the order of the file.
static inline uint64_t graph_least_sorted(const Graph *graph) {
    return graph->node_count / 256 + MANY_EDGES;
}

// Entries are set in rising order.
static inline void graph_set_first_edge(Graph *graph, uint32_t node, uint64_t edge) {
    assert(edge >> 32 >= graph->wraps.count);
    graph->first_edges[node] = (uint32_t)edge;
    if (edge >> 32 > graph->wraps.count) ARRAY_PUSH(&graph->wraps, node);
}

// Changes an edge for the dominators alone: the index gets it as it was. No edge is changed twice.
static inline void graph_redirect(Graph *graph, uint64_t edge, uint32_t node) {
    LONG_ARRAY_PUSH(&graph->redirected, (FormerTarget){edge, graph->targets[edge]});
    graph->targets[edge] = node;
}

// Writes the column for the objects alone, and forgets what was redirected.
void graph_save_targets(Graph *graph, Store *store);

// The limits only reserve address space.
Graph graph_create(uint32_t object_count, uint64_t most_nodes, uint64_t most_edges);
void graph_destroy(Graph *graph);
