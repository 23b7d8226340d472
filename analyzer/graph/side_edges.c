// Puts the edges outside the search tree in the order in which Semi-NCA takes them: by falling target. They
// are partitioned into ranges of targets, each small enough to be sorted in the cache.
#include "analyzer/graph/dominators.h"

#include "base/pages.h"
#include "base/workers.h"

enum { LOOKAHEAD = 32, LEAST_RANGE_BITS = 12, MOST_RANGES = 1024, PARTS_PER_THREAD = 4 };

typedef struct {
    const Dominators *dominators;
    unsigned range_bits;
    size_t range_count, part_count;
    uint64_t *places; // by range, then part of the edges: first a count, and then where they go
    SideEdge *partitioned;
} Sort;

// Range 0 has the highest numbers.
static size_t range_of(const Sort *sort, uint32_t number) {
    return sort->range_count - 1 - (number >> sort->range_bits);
}

static SideEdge *part_start(const Sort *sort, size_t part) {
    return sort->dominators->side_edges + sort->dominators->side_edge_count * part / sort->part_count;
}

static void counts_to_places(uint64_t *counts, size_t length, uint64_t first) {
    for (size_t i = 0; i < length; i++) {
        first += counts[i];
        counts[i] = first - counts[i];
    }
}

static void number_targets(void *context, size_t part, unsigned worker) {
    (void)worker;
    const Sort sort = *(const Sort *)context;
    const uint32_t *numbers = sort.dominators->numbers;
    uint64_t counts[MOST_RANGES] = {0};
    for (SideEdge *edge = part_start(&sort, part), *end = part_start(&sort, part + 1); edge < end; edge++) {
        if (end - edge > LOOKAHEAD) __builtin_prefetch(&numbers[edge[LOOKAHEAD].target]);
        edge->target = numbers[edge->target];
        counts[range_of(&sort, edge->target)]++;
    }
    for (size_t range = 0; range < sort.range_count; range++)
        sort.places[range * sort.part_count + part] = counts[range];
}

static void partition_edges(void *context, size_t part, unsigned worker) {
    (void)worker;
    const Sort sort = *(const Sort *)context;
    SideEdge *next[MOST_RANGES];
    for (size_t range = 0; range < sort.range_count; range++)
        next[range] = sort.partitioned + sort.places[range * sort.part_count + part];
    for (const SideEdge *edge = part_start(&sort, part), *end = part_start(&sort, part + 1); edge < end;
         edge++)
        *next[range_of(&sort, edge->target)]++ = *edge;
}

static void sort_range(void *context, size_t range, unsigned worker) {
    (void)worker;
    const Sort *sort = context;
    uint64_t first = sort->places[range * sort->part_count],
             end = sort->places[(range + 1) * sort->part_count];
    if (first == end) return;
    const SideEdge *partitioned = sort->partitioned;
    SideEdge *sorted = sort->dominators->side_edges;
    uint32_t mask = (1U << sort->range_bits) - 1;
    uint64_t *places = memory_new(mask + (size_t)1, sizeof *places);
    for (uint64_t i = first; i < end; i++) places[~partitioned[i].target & mask]++;
    counts_to_places(places, mask + (size_t)1, first);
    for (uint64_t i = first; i < end; i++) sorted[places[~partitioned[i].target & mask]++] = partitioned[i];
    free(places);
}

void dominators_sort_side_edges(Dominators *dominators, unsigned threads) {
    Sort sort = {.dominators = dominators,
                 .range_bits = LEAST_RANGE_BITS,
                 .part_count = (size_t)threads * PARTS_PER_THREAD,
                 .partitioned = pages_new_in_order(dominators->side_edge_count, sizeof(SideEdge))};
    while ((sort.range_count = ((dominators->count - 1) >> sort.range_bits) + 1) > MOST_RANGES)
        sort.range_bits++;
    size_t place_count = sort.range_count * sort.part_count + 1;
    sort.places = memory_new(place_count, sizeof *sort.places);
    workers_run(threads, sort.part_count, number_targets, &sort);
    counts_to_places(sort.places, place_count, 0);
    workers_run(threads, sort.part_count, partition_edges, &sort);
    workers_run(threads, sort.range_count, sort_range, &sort);
    pages_free(sort.partitioned);
    free(sort.places);
}
