// The nodes must be taken in falling order, so the ranges of side edges take turns. But an edge's walk up the
// search tree lies mostly in ranges that are finished, and that part of it needs no turn.
#include "analyzer/graph/semidominators.h"

#include "base/bits.h"
#include "base/pages.h"
#include "base/progress.h"
#include "base/turns.h"
#include "base/wide.h"
#include "base/workers.h"

enum { BATCH_EDGES = 256, STEPS_IN_BATCH = 8 };

// A node's shortcut up the search tree, and the lowest semidominator among the node and those that it skips.
// Threads lengthen the shortcuts of finished nodes with no lock: whichever one is read is a true one.
typedef struct {
    _Alignas(uint64_t) uint32_t ancestor;
    uint32_t lowest;
} Shortcut;

typedef struct {
    const Parents *parents;
    const SideEdges *edges;
    Semidominators result;
    atomic_uint lowered_count;
    Shortcut *shortcuts;
    Turns turns;
    atomic_uint unfinished; // the highest such number
} Pass;

static inline Shortcut load(const Shortcut *place) {
    Shortcut shortcut;
    __atomic_load(place, &shortcut, __ATOMIC_RELAXED);
    return shortcut;
}

// Goes two shortcuts up, or one if it reaches `limit`, and joins the two.
static inline Shortcut step_up(Shortcut *shortcuts, uint32_t node, uint32_t limit) {
    Shortcut step = load(&shortcuts[node]);
    if (step.ancestor <= limit) return step;
    Shortcut next = load(&shortcuts[step.ancestor]);
    step = (Shortcut){next.ancestor, MIN(step.lowest, next.lowest)};
    __atomic_store(&shortcuts[node], &step, __ATOMIC_RELAXED);
    return step;
}

// The way from `node` up through all that is numbered above `limit`.
static inline Shortcut walk_up(Shortcut *shortcuts, uint32_t node, uint32_t limit) {
    Shortcut way = {node, node};
    while (way.ancestor > limit) {
        Shortcut step = step_up(shortcuts, way.ancestor, limit);
        way = (Shortcut){step.ancestor, MIN(way.lowest, step.lowest)};
    }
    return way;
}

// A range of numbers while it is worked on.
typedef struct {
    NumberRange numbers;
    uint32_t *semis; // from the first number on
    Shortcut *shortcuts;
} Range;

// Moves the edges' sources up to `limit`. They go side by side, so that their misses of the cache overlap.
// Edges that share a long path would each pay for all of it, so after a few steps they go one by one.
static inline void walk_batch(const Range *range, SideEdge *edges, size_t count, uint32_t limit) {
    Shortcut *shortcuts = range->shortcuts;
    uint32_t *semis = range->semis, first = range->numbers.first;
    struct {
        SideEdge *edge;
        uint32_t before, lowest; // the last node, and its shortcut's
    } walks[BATCH_EDGES];
    size_t active = 0;
    for (SideEdge *edge = edges; edge < edges + count; edge++) {
        __builtin_prefetch(&shortcuts[MAX(edge->source, limit)]);
        walks[active].edge = edge;
        active += (edge->source > limit) & (semis[edge->target - first] > 0);
    }
    for (unsigned steps = 0; steps < STEPS_IN_BATCH && active > 0; steps++) {
        size_t left = 0;
        for (size_t i = 0; i < active; i++) {
            SideEdge *edge = walks[i].edge;
            Shortcut step = load(&shortcuts[edge->source]);
            __builtin_prefetch(&shortcuts[MAX(step.ancestor, limit)]);
            Shortcut joined = {step.ancestor, MIN(step.lowest, steps ? walks[i].lowest : 0)};
            if (steps) __atomic_store(&shortcuts[walks[i].before], &joined, __ATOMIC_RELAXED);
            semis[edge->target - first] = MIN(semis[edge->target - first], step.lowest);
            walks[left].edge = edge;
            walks[left].before = edge->source;
            walks[left].lowest = step.lowest;
            left += (edge->source = step.ancestor) > limit;
        }
        active = left;
    }
    for (size_t i = 0; i < active; i++) {
        SideEdge *edge = walks[i].edge;
        Shortcut way = walk_up(shortcuts, edge->source, limit);
        semis[edge->target - first] = MIN(semis[edge->target - first], way.lowest);
        edge->source = way.ancestor;
    }
}

// Returns how many edges have further to go, and puts those first.
WIDE static uint64_t walk_finished_part(const Pass *pass, const Range *range, SideEdge *edges,
                                        uint64_t count) {
    uint64_t left = 0;
    for (uint64_t done = 0; done < count; done += BATCH_EDGES) {
        size_t part = MIN(BATCH_EDGES, count - done);
        walk_batch(range, edges + done, part, atomic_load(&pass->unfinished));
        for (size_t i = 0; i < part; i++) {
            SideEdge edge = edges[left] = edges[done + i];
            uint32_t *semi = &range->semis[edge.target - range->numbers.first];
            *semi = MIN(*semi, edge.source);
            left += (edge.source > edge.target) & (*semi > 0);
        }
    }
    return left;
}

// By falling target. Release the result with pages_free().
static SideEdge *sort_edges(NumberRange numbers, const SideEdge *edges, uint64_t count) {
    SideEdge *sorted = pages_new(count, sizeof *sorted);
    if (count == 0) return sorted;
    uint64_t *ends = memory_new(numbers.end - numbers.first, sizeof *ends);
    for (uint64_t i = 0; i < count; i++) ends[numbers.end - 1 - edges[i].target]++;
    for (uint64_t i = 0, end = 0; i < numbers.end - numbers.first; i++) ends[i] = end += ends[i];
    for (uint64_t i = 0; i < count; i++) sorted[--ends[numbers.end - 1 - edges[i].target]] = edges[i];
    free(ends);
    return sorted;
}

static void walk_the_rest(const Range *range, const SideEdge *edges, uint64_t count) {
    for (const SideEdge *edge = edges; edge < edges + count; edge++) {
        uint32_t lowest = walk_up(range->shortcuts, edge->source, edge->target).lowest;
        uint32_t *semi = &range->semis[edge->target - range->numbers.first];
        range->shortcuts[edge->target].lowest = *semi = MIN(*semi, lowest);
    }
}

// The semidominators are used up.
WIDE static void keep_lowered(Pass *pass, size_t task, const Range *range, const uint32_t *parents) {
    uint32_t *semis = range->semis, count = range->numbers.end - range->numbers.first, kept = 0;
    for (uint32_t done = 0; done < count; done += 64) {
        uint64_t bits = 0;
        for (uint64_t i = 0; i < MIN(64, count - done); i++)
            bits |= (uint64_t)(semis[done + i] < parents[done + i]) << i;
        pass->result.is_lowered[(range->numbers.first + done) / 64] = bits;
        for (; bits; bits &= bits - 1) semis[kept++] = semis[done + (uint32_t)__builtin_ctzll(bits)];
    }
    pass->result.starts[task] = atomic_fetch_add(&pass->lowered_count, kept);
    memcpy(pass->result.lowest + pass->result.starts[task], semis, kept * sizeof *semis);
}

static void solve_range(void *context, size_t task, unsigned worker) {
    (void)worker;
    Pass *pass = context;
    const SideEdges *all = pass->edges;
    Range range = {.numbers = side_edges_range(all, task), .shortcuts = pass->shortcuts};
    size_t count = range.numbers.end - range.numbers.first;
    uint32_t *parents = memory_resize(NULL, 2 * count, sizeof *parents);
    parents_list(pass->parents, range.numbers, parents);
    range.semis = memcpy(parents + count, parents, count * sizeof *parents);

    SideEdge *edges = all->items + all->starts[task];
    uint64_t left = walk_finished_part(pass, &range, edges, all->starts[task + 1] - all->starts[task]);
    SideEdge *sorted = sort_edges(range.numbers, edges, left);
    for (size_t i = 0; i < count; i++)
        range.shortcuts[range.numbers.first + i] = (Shortcut){parents[i], range.semis[i]};
    turns_wait(&pass->turns, task);
    walk_the_rest(&range, sorted, left);
    atomic_store(&pass->unfinished, range.numbers.first - 1);
    turns_pass(&pass->turns);

    pages_release_behind(all->items, all->starts[task] * sizeof *edges,
                         all->starts[task + 1] * sizeof *edges);
    pages_free(sorted);
    keep_lowered(pass, task, &range, parents);
    free(parents);
    progress_advance(count);
}

Semidominators semidominators_find(const Parents *parents, const SideEdges *edges, unsigned threads) {
    Pass pass = {.parents = parents,
                 .edges = edges,
                 .result = {.is_lowered = pages_new(bits_words(edges->number_count), sizeof(uint64_t)),
                            .lowest = pages_new_in_order(edges->number_count, sizeof(uint32_t)),
                            .starts = memory_new(edges->range_count, sizeof(uint32_t))},
                 .shortcuts = pages_new(edges->number_count, sizeof(Shortcut)),
                 .unfinished = edges->number_count - 1};
    workers_run(threads, edges->range_count, solve_range, &pass);
    pages_free(pass.shortcuts);
    return pass.result;
}

void semidominators_destroy(Semidominators *semis) {
    pages_free(semis->is_lowered);
    pages_free(semis->lowest);
    free(semis->starts);
}
