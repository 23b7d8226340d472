#include "analyzer/graph/dominators.h"

#include "analyzer/graph/semidominators.h"
#include "base/bits.h"
#include "base/pages.h"
#include "base/workers.h"

#include <assert.h>

enum { LOOKAHEAD = 16, LONG_WALK = 32 };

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
static void climb_to_semidominators(uint32_t *above, const SideEdges *edges, const Semidominators *semis) {
    Jumps jumps = {.of = pages_new_in_order(edges->number_count, sizeof *jumps.of), .count = 1};
    uint16_t lowered[PARENT_BLOCK + BITS_LIST_SLACK];
    for (size_t range = edges->range_count; range-- > 0;) {
        NumberRange numbers = side_edges_range(edges, range);
        const uint32_t *next = semis->lowest + semis->starts[range];
        for (uint64_t first = numbers.first; first < numbers.end; first += PARENT_BLOCK) {
            size_t words = (MIN(PARENT_BLOCK, numbers.end - first) + 63) / 64;
            size_t count = bits_list(semis->is_lowered + first / 64, words, lowered);
            for (size_t i = 0; i < count; i++) {
                if (i + LOOKAHEAD < count) __builtin_prefetch(&above[above[first + lowered[i + LOOKAHEAD]]]);
                uint32_t *own = &above[first + lowered[i]], semi = *next++, candidate = semi ? *own : 0;
                for (unsigned steps = 0; candidate > semi; steps++)
                    candidate =
                        steps < LONG_WALK ? above[candidate] : jump_to_limit(&jumps, above, candidate, semi);
                assert(candidate < *own);
                *own = candidate;
            }
        }
    }
    pages_free(jumps.of);
}

typedef struct {
    const Parents *parents;
    const SideEdges *edges;
    uint32_t *above;
} Start;

static void start_from_parents(void *context, size_t range, unsigned worker) {
    (void)worker;
    const Start *start = context;
    NumberRange numbers = side_edges_range(start->edges, range);
    parents_list(start->parents, numbers, start->above + numbers.first);
}

Dominators dominators_solve(SearchTree *tree, SideEdges *edges, unsigned threads) {
    Semidominators semis = semidominators_find(&tree->parents, edges, threads);
    side_edges_drop(edges);
    uint32_t *above = pages_new_in_order(tree->count, sizeof *above);
    workers_run(threads, edges->range_count, start_from_parents, &(Start){&tree->parents, edges, above});
    parents_destroy(&tree->parents);
    climb_to_semidominators(above, edges, &semis);
    semidominators_destroy(&semis);
    return (Dominators){tree->count, tree->numbers, above};
}

void dominators_destroy(Dominators *dominators) {
    PAGES_DROP(dominators->numbers);
    PAGES_DROP(dominators->above);
}
