#include "analyzer/graph/dominators.h"

#include "base/pages.h"
#include "base/progress.h"

#include <string.h>

// A root's dominator is known, so edges into it are ignored: during the search it wears this instead of its
// number.
#define ROOT_MARK UINT32_MAX

enum { FAR_LOOKAHEAD = 8, NEAR_LOOKAHEAD = 4, EDGE_LOOKAHEAD = 16, LONG_WALK = 32, REPORT_EVERY = 1 << 20 };

// A node waiting on the search's stack.
typedef struct {
    uint32_t node, parent;
} Pending;

// All of a node's children are pushed at once, which lets their memory load while the first is explored. A
// child that is found some other way before its turn is no child after all, and its entry becomes a side
// edge.
static void search_from(Dominators *result, const Graph *shared, Pending *restrict stack, uint32_t root) {
    const Graph graph = *shared;
    uint32_t *restrict numbers = result->numbers, *restrict parents = result->above;
    NumberedEdge *restrict side = result->side_edges + result->side_edge_count;
    uint32_t count = result->count, node = root;
    uint64_t height = 0;
    parents[count++] = 0;
    for (uint32_t number = count - 1;;) {
        EdgeRange edges = graph_edges(&graph, node);
        for (uint64_t edge = edges.end; edge-- > edges.first;) {
            uint32_t target = graph.targets[edge], known = numbers[target];
            __builtin_prefetch(&graph.first_edges[target]);
            if (known == 0)
                stack[height++] = (Pending){target, number};
            else if (known != ROOT_MARK && known != number)
                *side++ = (NumberedEdge){known, number};
        }
        for (; height > 0 && numbers[stack[height - 1].node]; height--)
            *side++ = (NumberedEdge){numbers[stack[height - 1].node], stack[height - 1].parent};
        if (height == 0) break;
        if (height > FAR_LOOKAHEAD) {
            __builtin_prefetch(&graph.first_edges[stack[height - FAR_LOOKAHEAD].node]);
            __builtin_prefetch(&numbers[stack[height - FAR_LOOKAHEAD].node]);
            __builtin_prefetch(&graph.targets[graph.first_edges[stack[height - NEAR_LOOKAHEAD].node]]);
        }
        node = stack[--height].node;
        numbers[node] = number = count++;
        parents[number] = stack[height].parent;
        if (number % REPORT_EVERY == 0) progress_advance(REPORT_EVERY);
    }
    result->count = count;
    result->side_edge_count = (uint64_t)(side - result->side_edges);
}

Dominators dominators_search(const Graph *graph, const ObjectList *roots) {
    Dominators result = {.count = 1,
                         .numbers = pages_new(graph->node_count, sizeof(uint32_t)),
                         .above = pages_new(graph->node_count + (size_t)1, sizeof(uint32_t)),
                         .side_edges = pages_new(graph->edge_count, sizeof(NumberedEdge))};
    Pending *stack = pages_new(graph->edge_count, sizeof *stack);
    uint32_t *root_numbers = memory_new(roots->count, sizeof *root_numbers);
    for (size_t i = 0; i < roots->count; i++) result.numbers[roots->items[i]] = ROOT_MARK;
    for (size_t i = 0; i < roots->count; i++) {
        root_numbers[i] = result.count;
        search_from(&result, graph, stack, roots->items[i]);
    }
    for (size_t i = 0; i < roots->count; i++) result.numbers[roots->items[i]] = root_numbers[i];
    free(root_numbers);
    pages_free(stack);
    return result;
}

// A radix sort by target, highest first.
static void sort_side_edges(Dominators *dominators) {
    enum { MOST_DIGIT_BITS = 13 };
    unsigned bits = 32 - (unsigned)__builtin_clz(dominators->count);
    unsigned passes = (bits + MOST_DIGIT_BITS - 1) / MOST_DIGIT_BITS,
             digit_bits = (bits + passes - 1) / passes;
    uint32_t mask = (1U << digit_bits) - 1;
    uint64_t count = dominators->side_edge_count, *starts = memory_new(mask + 1, sizeof *starts);
    NumberedEdge *from = dominators->side_edges, *to = pages_new(count, sizeof *to);
    for (unsigned shift = 0; shift < bits; shift += digit_bits) {
        memset(starts, 0, (mask + 1) * sizeof *starts);
        for (uint64_t i = 0; i < count; i++) starts[~from[i].target >> shift & mask]++;
        for (uint64_t digit = 0, before = 0; digit <= mask; digit++) {
            before += starts[digit];
            starts[digit] = before - starts[digit];
        }
        for (uint64_t i = 0; i < count; i++) to[starts[~from[i].target >> shift & mask]++] = from[i];
        NumberedEdge *sorted = to;
        to = from;
        from = sorted;
    }
    dominators->side_edges = from;
    pages_free(to);
    free(starts);
}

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

static void find_semidominators(const Dominators *dominators, uint32_t *restrict semis) {
    Shortcut *restrict shortcuts = pages_new(dominators->count, sizeof *shortcuts);
    const NumberedEdge *edge = dominators->side_edges, *end = edge + dominators->side_edge_count;
    for (uint32_t number = dominators->count - 1; number > 0; number--) {
        uint32_t parent = dominators->above[number], semi = parent;
        for (; edge < end && edge->target == number; edge++) {
            if (end - edge > EDGE_LOOKAHEAD) {
                __builtin_prefetch(&shortcuts[edge[EDGE_LOOKAHEAD].source]);
                __builtin_prefetch(&shortcuts[shortcuts[edge[EDGE_LOOKAHEAD / 2].source].ancestor]);
            }
            if (semi == 0) continue;
            uint32_t candidate =
                edge->source < number ? edge->source : lowest_on_path(shortcuts, edge->source, number);
            semi = MIN(semi, candidate);
        }
        semis[number] = semi;
        shortcuts[number] = (Shortcut){parent, semi};
    }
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

void dominators_solve(Dominators *dominators) {
    sort_side_edges(dominators);
    uint32_t *semis = pages_new(dominators->count, sizeof *semis), *above = dominators->above;
    find_semidominators(dominators, semis);
    PAGES_DROP(dominators->side_edges);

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
