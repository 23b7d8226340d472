// How many edges each node has. In a byte for each node this tells what the graph's first edges do, to a
// reader who goes through the edges in order. That leaves the first edges free to be overwritten.
#pragma once

#include "analyzer/graph/graph.h"
#include "analyzer/store/packing.h"
#include "base/map.h"

// A stretch of edges is also a chunk of their columns.
enum { STRETCH_EDGES = CHUNK_VALUES, SOURCES_AT_ONCE = 8 };

typedef struct {
    uint32_t source;
    uint32_t left; // of its edges
} StretchStart;

typedef struct {
    uint8_t *of;
    Map high; // by node, where the byte is UINT8_MAX
    StretchStart *starts;
    uint64_t edge_count;
} Degrees;

typedef struct {
    uint32_t of[STRETCH_EDGES + SOURCES_AT_ONCE];
} Sources;

static inline uint32_t degrees_get(const Degrees *degrees, uint32_t node) {
    uint8_t low = degrees->of[node];
    return __builtin_expect(low < UINT8_MAX, 1) ? low : (uint32_t)map_get(&degrees->high, node);
}

static inline uint64_t stretch_count(uint64_t edge_count) {
    return (edge_count + STRETCH_EDGES - 1) / STRETCH_EDGES;
}

Degrees degrees_create(const Graph *graph, unsigned threads);
void degrees_destroy(Degrees *degrees);

// The node that each edge of the stretch comes from.
void degrees_list_sources(const Degrees *degrees, uint64_t stretch, Sources *sources);
void degrees_save_first_edges(const Degrees *degrees, uint32_t object_count, Store *store);
