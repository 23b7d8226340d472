#include "analyzer/graph/dominators.h"

#include "analyzer/graph/semidominators.h"
#include "base/bits.h"
#include "base/pages.h"
#include "base/workers.h"

#include <assert.h>

enum { LOOKAHEAD = 16, LONG_WALK = 16 };

// A skew-binary jump up the dominator tree. Few nodes need one, but without them some heaps take quadratic
// time.
typedef struct {
    uint32_t target;
    uint32_t depth; // 0 for the virtual root, and until the jump is made
} Jump;

// On the way up, each target leads back down.
static void make_jumps(Jump *jumps, const uint32_t *above, uint32_t node) {
    uint32_t below = 0;
    for (; node && !jumps[node].depth; below = node, node = above[node]) jumps[node].target = below;
    while (below) {
        Jump last = jumps[node], first = jumps[last.target];
        bool are_equal = last.depth - first.depth == first.depth - jumps[first.target].depth;
        uint32_t next = jumps[below].target;
        jumps[below] = (Jump){are_equal ? first.target : node, last.depth + 1};
        node = below, below = next;
    }
}

static uint32_t jump_to_limit(Jump *jumps, const uint32_t *above, uint32_t node, uint32_t limit) {
    make_jumps(jumps, above, node);
    while (node > limit) node = jumps[node].target >= limit ? jumps[node].target : above[node];
    return node;
}

// A node's dominator is the nearest of its parent's dominators that is not below its semidominator.
static void climb_to_semidominators(uint32_t *above, const SideEdges *edges, const Semidominators *semis) {
    Jump *jumps = pages_new(edges->number_count, sizeof *jumps);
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
                for (unsigned steps = 0; candidate > semi && steps < LONG_WALK; steps++)
                    candidate = above[candidate];
                if (candidate > semi) candidate = jump_to_limit(jumps, above, candidate, semi);
                assert(candidate < *own);
                *own = candidate;
            }
        }
    }
    pages_free(jumps);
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
