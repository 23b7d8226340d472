#include "analyzer/graph/dominators.h"

#include "base/pages.h"
#include "base/progress.h"
#include "base/turns.h"
#include "base/workers.h"

#include <string.h>

enum {
    LOOKAHEAD = 16,
    LONG_WALK = 32,
    RELEASE_EVERY = 16,
    LEAST_RANGE_BITS = 12,
    MOST_RANGES = 1024,
    PARTS_PER_THREAD = 4
};

// A processed node's shortcut up the search tree, and the lowest semidominator among the nodes that it skips.
typedef struct {
    uint32_t ancestor, lowest;
} Shortcut;

// The lowest semidominator from `node` up through the nodes numbered above `limit`. It halves the path on its
// way.
static inline uint32_t lowest_on_path(Shortcut *shortcuts, uint32_t node, uint32_t limit) {
    uint32_t lowest = UINT32_MAX;
    while (node > limit) {
        Shortcut step = shortcuts[node];
        if (step.ancestor > limit) {
            Shortcut next = shortcuts[step.ancestor];
            shortcuts[node] = step = (Shortcut){next.ancestor, MIN(step.lowest, next.lowest)};
        }
        lowest = MIN(lowest, step.lowest);
        node = step.ancestor;
    }
    return lowest;
}

// Semidominators are found from the highest number down, each from the edges that lead to it. So the side
// edges are dealt out into ranges of targets, and each range is sorted while the one before it is being
// solved.
typedef struct {
    const Dominators *dominators;
    unsigned range_bits;
    size_t range_count, part_count;
    uint64_t *places; // by range, then part of the edges: first a count, and then where they go
    SideEdge *dealt;
    struct Sorter {
        uint64_t *ends; // by target
        uint32_t *sources;
    } * sorters;
    Turns turns;
    Shortcut *shortcuts;
    uint32_t *semis;
} Solver;

// Range 0 has the highest numbers.
static size_t range_of(const Solver *solver, uint32_t number) {
    return solver->range_count - 1 - (number >> solver->range_bits);
}

static SideEdge *part_start(const Solver *solver, size_t part) {
    return solver->dominators->side_edges + solver->dominators->side_edge_count * part / solver->part_count;
}

static void number_targets(void *context, size_t part, unsigned worker) {
    (void)worker;
    const Solver *solver = context;
    const uint32_t *numbers = solver->dominators->numbers;
    uint64_t counts[MOST_RANGES] = {0};
    for (SideEdge *edge = part_start(solver, part), *end = part_start(solver, part + 1); edge < end; edge++) {
        if (end - edge > 2 * LOOKAHEAD) __builtin_prefetch(&numbers[edge[2 * LOOKAHEAD].target]);
        edge->target = numbers[edge->target];
        counts[range_of(solver, edge->target)]++;
    }
    for (size_t range = 0; range < solver->range_count; range++)
        solver->places[range * solver->part_count + part] = counts[range];
}

static void deal_edges(void *context, size_t part, unsigned worker) {
    (void)worker;
    const Solver *solver = context;
    SideEdge *next[MOST_RANGES];
    for (size_t range = 0; range < solver->range_count; range++)
        next[range] = solver->dealt + solver->places[range * solver->part_count + part];
    for (const SideEdge *edge = part_start(solver, part), *end = part_start(solver, part + 1); edge < end;
         edge++)
        *next[range_of(solver, edge->target)]++ = *edge;
}

static void solve_range(void *context, size_t range, unsigned worker) {
    Solver *solver = context;
    struct Sorter *sorter = &solver->sorters[worker];
    uint64_t lowest = (uint64_t)(solver->range_count - 1 - range) << solver->range_bits;
    uint32_t highest =
        (uint32_t)MIN(lowest + ((uint64_t)1 << solver->range_bits), solver->dominators->count) - 1;
    const SideEdge *first = solver->dealt + solver->places[range * solver->part_count];
    const SideEdge *end = solver->dealt + solver->places[(range + 1) * solver->part_count];
    uint64_t *restrict ends = sorter->ends, size = highest - lowest + 1;
    uint32_t *restrict sources = sorter->sources;
    memset(ends, 0, size * sizeof *ends);
    for (const SideEdge *edge = first; edge < end; edge++) ends[highest - edge->target]++;
    for (uint64_t i = 0, before = 0; i < size; i++) {
        before += ends[i];
        ends[i] = before - ends[i];
    }
    for (const SideEdge *edge = first; edge < end; edge++)
        sources[ends[highest - edge->target]++] = edge->source;

    turns_wait(&solver->turns, range);
    Shortcut *restrict shortcuts = solver->shortcuts;
    for (uint64_t i = 0, next = 0; i < size; i++) {
        uint32_t number = highest - (uint32_t)i, parent = solver->dominators->above[number], semi = parent;
        for (; next < ends[i]; next++) {
            __builtin_prefetch(&shortcuts[sources[next + LOOKAHEAD]]);
            __builtin_prefetch(&shortcuts[shortcuts[sources[next + LOOKAHEAD / 2]].ancestor]);
            __builtin_prefetch(
                &shortcuts[shortcuts[shortcuts[sources[next + LOOKAHEAD / 4]].ancestor].ancestor]);
            if (semi == 0) continue;
            uint32_t candidate =
                sources[next] < number ? sources[next] : lowest_on_path(shortcuts, sources[next], number);
            semi = MIN(semi, candidate);
        }
        solver->semis[number] = semi;
        shortcuts[number] = (Shortcut){parent, semi};
    }
    if (range % RELEASE_EVERY == 0)
        pages_release(solver->dealt, 0, (size_t)(end - solver->dealt) * sizeof *end);
    turns_pass(&solver->turns);
    progress_advance(size);
}

static uint32_t *find_semidominators(Dominators *dominators, unsigned threads) {
    Solver solver = {.dominators = dominators,
                     .range_bits = LEAST_RANGE_BITS,
                     .part_count = (size_t)threads * PARTS_PER_THREAD};
    while ((solver.range_count = ((dominators->count - 1) >> solver.range_bits) + 1) > MOST_RANGES)
        solver.range_bits++;
    size_t place_count = solver.range_count * solver.part_count;
    solver.places = memory_new(place_count + 1, sizeof *solver.places);
    workers_run(threads, solver.part_count, number_targets, &solver);
    uint64_t largest_range = 0;
    for (uint64_t i = 0, before = 0; i <= place_count; i++) {
        before += solver.places[i];
        solver.places[i] = before - solver.places[i];
        largest_range = MAX(largest_range, before - solver.places[i - i % solver.part_count]);
    }
    solver.dealt = pages_new(dominators->side_edge_count, sizeof *solver.dealt);
    workers_run(threads, solver.part_count, deal_edges, &solver);
    PAGES_DROP(dominators->side_edges);

    // Sorting is quicker than solving, so one helper keeps up.
    struct Sorter sorters[2];
    for (size_t i = 0; i < COUNT_OF(sorters); i++)
        sorters[i] = (struct Sorter){pages_new((size_t)1 << solver.range_bits, sizeof(uint64_t)),
                                     pages_new(largest_range + LOOKAHEAD, sizeof(uint32_t))};
    solver.sorters = sorters;
    solver.shortcuts = pages_new(dominators->count, sizeof *solver.shortcuts);
    solver.semis = pages_new(dominators->count, sizeof *solver.semis);
    workers_run(MIN(threads, COUNT_OF(sorters)), solver.range_count, solve_range, &solver);
    for (size_t i = 0; i < COUNT_OF(sorters); i++) {
        pages_free(sorters[i].ends);
        pages_free(sorters[i].sources);
    }
    pages_free(solver.shortcuts);
    pages_free(solver.dealt);
    free(solver.places);
    return solver.semis;
}

// Skew-binary jumps up the dominator tree. Most heaps never need them, but without them some take quadratic
// time.
typedef struct {
    struct {
        uint32_t target, depth;
    } * of;
    uint32_t count;
} Jumps;

static uint32_t jump_to_limit(Jumps *jumps, const uint32_t *dominators, uint32_t node, uint32_t limit) {
    for (; jumps->count <= node; jumps->count++) {
        uint32_t above = dominators[jumps->count], first = jumps->of[above].target,
                 second = jumps->of[first].target;
        bool are_equal = jumps->of[above].depth - jumps->of[first].depth ==
                         jumps->of[first].depth - jumps->of[second].depth;
        jumps->of[jumps->count].target = are_equal ? second : above;
        jumps->of[jumps->count].depth = jumps->of[above].depth + 1;
    }
    while (node > limit) node = jumps->of[node].target >= limit ? jumps->of[node].target : dominators[node];
    return node;
}

void dominators_solve(Dominators *dominators, unsigned threads) {
    uint32_t *semis = find_semidominators(dominators, threads), *above = dominators->above;

    // A node's dominator is the nearest of its parent's dominators that is not below its semidominator.
    Jumps jumps = {.of = pages_new(dominators->count, sizeof *jumps.of), .count = 1};
    for (uint32_t number = 1; number < dominators->count; number++) {
        uint32_t semi = semis[number], candidate = semi ? above[number] : 0;
        for (unsigned steps = 0; candidate > semi; steps++)
            candidate = steps < LONG_WALK ? above[candidate] : jump_to_limit(&jumps, above, candidate, semi);
        above[number] = candidate;
    }
    pages_free(jumps.of);
    pages_free(semis);
}

void dominators_destroy(Dominators *dominators) {
    PAGES_DROP(dominators->numbers);
    PAGES_DROP(dominators->above);
    PAGES_DROP(dominators->side_edges);
}
