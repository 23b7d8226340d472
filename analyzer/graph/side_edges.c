#include "analyzer/graph/side_edges.h"

#include "base/bits.h"
#include "base/pages.h"
#include "base/wide.h"
#include "base/workers.h"

enum { LOOKAHEAD = 32, MOST_RANGES = 1024, MOST_PARTS = 256, RELEASED_EDGES = 1 << 19 };

// The first parts are of the graph's edges, and the rest of the pairs.
typedef struct {
    const SearchTree *tree;
    const SideEdges *side;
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
    return (EdgeRange){first, MIN(first + pass->part_edges,
                                  is_of_pairs ? pass->tree->found.pair_count : pass->graph->edge_count)};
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
    const SearchTree tree = *pass->tree;
    const SideEdges side = *pass->side;
    const uint32_t *numbers = tree.numbers;
    EdgeRange edges = part_edges(pass, part);
    uint64_t counts[MOST_RANGES] = {0};
    uint16_t places[STRETCH_EDGES + BITS_LIST_SLACK];
    if (part < pass->graph_parts) {
        for (uint64_t first = edges.first; first < edges.end; first += STRETCH_EDGES) {
            uint32_t *targets = pass->graph->targets + first;
            size_t count = bits_list(tree.found.marks + first / 64, STRETCH_EDGES / 64, places);
            for (size_t i = 0; i < count; i++) {
                if (i + LOOKAHEAD < count) __builtin_prefetch(&numbers[targets[places[i + LOOKAHEAD]]]);
                counts[range_of(&side, targets[places[i]] = numbers[targets[places[i]]])]++;
            }
        }
    } else {
        SideEdge *pairs = tree.found.pairs;
        for (uint64_t i = edges.first; i < edges.end; i++) {
            if (i + LOOKAHEAD < edges.end) __builtin_prefetch(&numbers[pairs[i + LOOKAHEAD].target]);
            counts[range_of(&side, pairs[i].target = numbers[pairs[i].target])]++;
        }
    }
    for (size_t range = 0; range < side.range_count; range++)
        pass->places[range * pass->part_count + part] = counts[range];
}

WIDE static void partition_edges(void *context, size_t part, unsigned worker) {
    (void)worker;
    const Pass *pass = context;
    const SearchTree tree = *pass->tree;
    const SideEdges side = *pass->side;
    SideEdge *next[MOST_RANGES];
    for (size_t range = 0; range < side.range_count; range++)
        next[range] = side.items + pass->places[range * pass->part_count + part];
    EdgeRange edges = part_edges(pass, part);
    if (part >= pass->graph_parts) {
        SideEdge *pairs = tree.found.pairs;
        for (uint64_t i = edges.first; i < edges.end; i++)
            *next[range_of(&side, pairs[i].target)]++ = pairs[i];
        pages_release(pairs, edges.first * sizeof *pairs, edges.end * sizeof *pairs);
        return;
    }
    uint16_t places[STRETCH_EDGES + BITS_LIST_SLACK];
    Sources sources;
    for (uint64_t first = edges.first; first < edges.end; first += STRETCH_EDGES) {
        const uint32_t *targets = pass->graph->targets + first;
        size_t count = bits_list(tree.found.marks + first / 64, STRETCH_EDGES / 64, places);
        if (count > 0) degrees_list_sources(pass->degrees, first / STRETCH_EDGES, &sources);
        for (size_t i = 0; i < count; i++)
            *next[range_of(&side, targets[places[i]])]++ =
                (SideEdge){targets[places[i]], tree.numbers[sources.of[places[i]]]};
    }
    pages_release(pass->graph->targets, edges.first * sizeof(uint32_t), edges.end * sizeof(uint32_t));
}

SideEdges side_edges_gather(SearchTree *tree, Graph *graph, const Degrees *degrees, unsigned threads) {
    graph->first_edges = NULL;
    SideEdges side = {.range_bits = PARENT_BLOCK_BITS, .number_count = tree->count};
    while ((side.range_count = ((tree->count - 1) >> side.range_bits) + 1) > MOST_RANGES) side.range_bits++;
    Pass pass = {tree, &side, graph, degrees,
                 .part_edges = round_up(graph->edge_count / MOST_PARTS + 1, RELEASED_EDGES)};
    pass.graph_parts = (graph->edge_count + pass.part_edges - 1) / pass.part_edges;
    pass.part_count = pass.graph_parts + (tree->found.pair_count + pass.part_edges - 1) / pass.part_edges;
    size_t place_count = side.range_count * pass.part_count + 1;
    pass.places = memory_new(place_count, sizeof *pass.places);
    workers_run(threads, pass.part_count, number_targets, &pass);
    counts_to_places(pass.places, place_count);
    side.items = pages_new_sparse(pass.places[place_count - 1], sizeof(SideEdge));
    workers_run(threads, pass.part_count, partition_edges, &pass);
    side.starts = memory_new(side.range_count + 1, sizeof *side.starts);
    for (size_t range = 0; range <= side.range_count; range++)
        side.starts[range] = pass.places[range * pass.part_count];
    free(pass.places);
    PAGES_DROP(tree->found.marks);
    PAGES_DROP(tree->found.pairs);
    graph_destroy(graph);
    return side;
}

void side_edges_drop(SideEdges *edges) {
    PAGES_DROP(edges->items);
    free(edges->starts);
    edges->starts = NULL;
}
