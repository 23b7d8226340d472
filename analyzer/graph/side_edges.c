// Partitions the edges outside the search tree by the range of their targets. The graph's memory is given
// back as fast as the partitions grow.
#include "analyzer/graph/dominators.h"

#include "base/bits.h"
#include "base/pages.h"
#include "base/wide.h"
#include "base/workers.h"

enum { LOOKAHEAD = 32, MOST_RANGES = 1024, MOST_PARTS = 256, RELEASED_EDGES = 1 << 19 };

// The first parts are of the graph's edges, and the rest of the pairs.
typedef struct {
    Dominators *dominators;
    const Graph *graph;
    const Degrees *degrees;
    uint64_t part_edges;
    size_t graph_parts, part_count;
    uint64_t *places; // by range, then part: first a count, and then where they go
} Pass;

static size_t range_of(const SideEdges *edges, uint32_t number) {
    return edges->range_count - 1 - (number >> edges->range_bits);
}

static EdgeRange part_edges(const Pass *pass, size_t part) {
    bool is_of_pairs = part >= pass->graph_parts;
    uint64_t first = (is_of_pairs ? part - pass->graph_parts : part) * pass->part_edges;
    return (EdgeRange){first, MIN(first + pass->part_edges, is_of_pairs ? pass->dominators->found.pair_count
                                                                        : pass->graph->edge_count)};
}

static void counts_to_places(uint64_t *counts, size_t length) {
    for (uint64_t i = 0, first = 0; i < length; i++) {
        first += counts[i];
        counts[i] = first - counts[i];
    }
}

WIDE static void number_targets(void *context, size_t part, unsigned worker) {
    (void)worker;
    const Pass *pass = context;
    const Dominators dominators = *pass->dominators;
    const uint32_t *numbers = dominators.numbers;
    EdgeRange edges = part_edges(pass, part);
    uint64_t counts[MOST_RANGES] = {0};
    uint16_t places[STRETCH_EDGES + BITS_LIST_SLACK];
    for (uint64_t first = edges.first; part < pass->graph_parts && first < edges.end;
         first += STRETCH_EDGES) {
        uint32_t *targets = pass->graph->targets + first;
        size_t count = bits_list(dominators.found.marks + first / 64, STRETCH_EDGES / 64, places);
        for (size_t i = 0; i < count; i++) {
            if (i + LOOKAHEAD < count) __builtin_prefetch(&numbers[targets[places[i + LOOKAHEAD]]]);
            counts[range_of(&dominators.side_edges, targets[places[i]] = numbers[targets[places[i]]])]++;
        }
    }
    SideEdge *pairs = dominators.found.pairs;
    for (uint64_t i = edges.first; part >= pass->graph_parts && i < edges.end; i++) {
        if (i + LOOKAHEAD < edges.end) __builtin_prefetch(&numbers[pairs[i + LOOKAHEAD].target]);
        counts[range_of(&dominators.side_edges, pairs[i].target = numbers[pairs[i].target])]++;
    }
    for (size_t range = 0; range < dominators.side_edges.range_count; range++)
        pass->places[range * pass->part_count + part] = counts[range];
}

WIDE static void partition_edges(void *context, size_t part, unsigned worker) {
    (void)worker;
    const Pass *pass = context;
    const Dominators dominators = *pass->dominators;
    SideEdge *next[MOST_RANGES];
    for (size_t range = 0; range < dominators.side_edges.range_count; range++)
        next[range] = dominators.side_edges.items + pass->places[range * pass->part_count + part];
    EdgeRange edges = part_edges(pass, part);
    if (part >= pass->graph_parts) {
        SideEdge *pairs = dominators.found.pairs;
        for (uint64_t i = edges.first; i < edges.end; i++)
            *next[range_of(&dominators.side_edges, pairs[i].target)]++ = pairs[i];
        pages_release(pairs, edges.first * sizeof *pairs, edges.end * sizeof *pairs);
        return;
    }
    uint16_t places[STRETCH_EDGES + BITS_LIST_SLACK];
    Sources sources;
    for (uint64_t first = edges.first; first < edges.end; first += STRETCH_EDGES) {
        const uint32_t *targets = pass->graph->targets + first;
        size_t count = bits_list(dominators.found.marks + first / 64, STRETCH_EDGES / 64, places);
        if (count > 0) degrees_list_sources(pass->degrees, first / STRETCH_EDGES, &sources);
        for (size_t i = 0; i < count; i++)
            *next[range_of(&dominators.side_edges, targets[places[i]])]++ =
                (SideEdge){targets[places[i]], dominators.numbers[sources.of[places[i]]]};
    }
    pages_release(pass->graph->targets, edges.first * sizeof(uint32_t), edges.end * sizeof(uint32_t));
}

void dominators_gather_side_edges(Dominators *dominators, Graph *graph, const Degrees *degrees,
                                  unsigned threads) {
    graph->first_edges = NULL;
    SideEdges *edges = &dominators->side_edges;
    edges->range_bits = PARENT_BLOCK_BITS;
    while ((edges->range_count = ((dominators->count - 1) >> edges->range_bits) + 1) > MOST_RANGES)
        edges->range_bits++;
    Pass pass = {dominators, graph, degrees,
                 .part_edges = round_up(graph->edge_count / MOST_PARTS + 1, RELEASED_EDGES)};
    pass.graph_parts = (graph->edge_count + pass.part_edges - 1) / pass.part_edges;
    pass.part_count =
        pass.graph_parts + (dominators->found.pair_count + pass.part_edges - 1) / pass.part_edges;
    size_t place_count = edges->range_count * pass.part_count + 1;
    pass.places = memory_new(place_count, sizeof *pass.places);
    workers_run(threads, pass.part_count, number_targets, &pass);
    counts_to_places(pass.places, place_count);
    edges->items = pages_new_sparse(pass.places[place_count - 1], sizeof(SideEdge));
    workers_run(threads, pass.part_count, partition_edges, &pass);
    edges->starts = memory_new(edges->range_count + 1, sizeof *edges->starts);
    for (size_t range = 0; range <= edges->range_count; range++)
        edges->starts[range] = pass.places[range * pass.part_count];
    free(pass.places);
    PAGES_DROP(dominators->found.marks);
    PAGES_DROP(dominators->found.pairs);
    graph_destroy(graph);
}
