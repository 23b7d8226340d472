#include "analyzer/graph/dominators.h"

#include "base/pages.h"
#include "base/progress.h"

#include <assert.h>

enum { LOOKAHEAD = 16, PREFETCHED_EDGES = 128, PREFETCH_GAP = 16, LONG_WALK = 32, STRIDE = 4096 };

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

// Prefetches the paths that the coming edges will walk. A ring has a node for each of those edges. It starts
// as the edge's source, and moves one ancestor up every PREFETCH_GAP edges, by when its last prefetch has
// arrived.
static inline void prefetch_paths(uint32_t prefetched[PREFETCHED_EDGES], const Shortcut *shortcuts,
                                  uint64_t turn, uint32_t newest, uint32_t limit) {
    __builtin_prefetch(&shortcuts[prefetched[(turn - 1) % PREFETCHED_EDGES] = newest]);
    for (unsigned lead = PREFETCH_GAP; lead < PREFETCHED_EDGES; lead += PREFETCH_GAP) {
        uint32_t *node = &prefetched[(turn + lead) % PREFETCHED_EDGES], next = shortcuts[*node].ancestor;
        *node = MAX(next, limit);
        __builtin_prefetch(&shortcuts[*node]);
    }
}

// A node that no side edge leads to has its parent for semidominator and dominator, so only the edges are
// walked. An edge that lowers its target's semidominator is kept, with the new semidominator as its source.
static void find_semidominators(Dominators *dominators) {
    Shortcut *restrict shortcuts = pages_new(dominators->count, sizeof *shortcuts);
    SideEdge *restrict edges = dominators->side_edges;
    Parents parents = dominators->parents;
    uint64_t count = dominators->side_edge_count, kept = 0;
    uint32_t prefetched[PREFETCHED_EDGES] = {0};
    uint32_t ready = dominators->count;
    for (uint64_t i = 0; i < count; i++) {
        SideEdge edge = edges[i];
        assert(i + 1 == count || edges[i + 1].target <= edge.target);
        for (; edge.target < ready; progress_advance(STRIDE)) {
            for (uint32_t last = ready - MIN(ready, STRIDE); ready > last;) {
                uint32_t parent = parents_take(&parents, --ready);
                shortcuts[ready] = (Shortcut){parent, parent};
            }
        }
        prefetch_paths(prefetched, shortcuts, i, edges[MIN(i + PREFETCHED_EDGES - 1, count - 1)].source,
                       edge.target);
        uint32_t semi = shortcuts[edge.target].lowest;
        if (semi == 0) {
            while (i + 1 < count && edges[i + 1].target == edge.target) i++;
            continue;
        }
        uint32_t candidate =
            edge.source < edge.target ? edge.source : lowest_on_path(shortcuts, edge.source, edge.target);
        shortcuts[edge.target].lowest = MIN(semi, candidate);
        edges[kept] = (SideEdge){edge.target, candidate};
        kept += candidate < semi;
    }
    dominators->side_edge_count = kept;
    pages_free(shortcuts);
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

// A node's dominator is the nearest of its parent's dominators that is not below its semidominator.
static void climb_to_semidominators(Dominators *dominators) {
    uint32_t *above = dominators->above;
    const SideEdge *edges = dominators->side_edges;
    Jumps jumps = {.of = pages_new_in_order(dominators->count, sizeof *jumps.of), .count = 1};
    for (uint64_t i = dominators->side_edge_count; i-- > 0;) {
        if (i >= LOOKAHEAD) {
            __builtin_prefetch(&above[edges[i - LOOKAHEAD].target]);
            __builtin_prefetch(&above[above[edges[i - LOOKAHEAD / 2].target]]);
        }
        uint32_t number = edges[i].target, semi = edges[i].source, candidate = semi ? above[number] : 0;
        for (unsigned steps = 0; candidate > semi; steps++)
            candidate = steps < LONG_WALK ? above[candidate] : jump_to_limit(&jumps, above, candidate, semi);
        assert(candidate < number);
        above[number] = candidate;
    }
    pages_free(jumps.of);
}

static void start_from_parents(Dominators *dominators) {
    Parents parents = dominators->parents;
    uint32_t *above = dominators->above = pages_new_in_order(dominators->count, sizeof *above);
    for (uint32_t number = dominators->count; number-- > 0;) above[number] = parents_take(&parents, number);
    PAGES_DROP(dominators->parents.gaps);
    PAGES_DROP(dominators->parents.far);
}

void dominators_solve(Dominators *dominators) {
    find_semidominators(dominators);
    start_from_parents(dominators);
    climb_to_semidominators(dominators);
    PAGES_DROP(dominators->side_edges);
}

void dominators_destroy(Dominators *dominators) {
    PAGES_DROP(dominators->numbers);
    PAGES_DROP(dominators->above);
}
