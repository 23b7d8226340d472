#include "analyzer/graph/depth_first.h"

#include "base/bits.h"
#include "base/pages.h"
#include "base/progress.h"
#include "base/wide.h"

#include <assert.h>

enum {
    FAR_LOOKAHEAD = 8,
    NEAR_LOOKAHEAD = 4,
    NEAR = 1024,
    RECENT_TARGETS = 2048,
    MOST_ANCHORS = 4096,
    RELEASE_ENTRIES = 1 << 18,
    REPORT_EVERY = 1 << 20
};

// A node waiting on the search's stack.
typedef struct {
    uint32_t node, parent;
} Pending;

// Most side edges lead to a few objects, such as classes and constants, and most of those edges can be left
// out. A node's anchor is its nearest ancestor in the search tree, or itself, that more than one edge leads
// to. If the anchor of an earlier edge's source is still on the search's path, then whatever dominator that
// edge bypasses, a later edge to the same target bypasses too. So the later edge replaces it.
typedef struct {
    uint32_t target;
    uint32_t anchor, anchor_height;
    uint64_t edge; // marked only once another takes this entry
} RecentEdge;

typedef struct {
    SearchTree result;
    const Graph *graph;
    const uint64_t *shared;
    // A node's number takes the place of its first edge, which also told where the edges before it end.
    const Degrees *degrees;
    uint64_t *seen, *listed;
    Pending *stack;
    uint64_t highest_stack;
    // A stack of the anchors on the path, with a 0 at its bottom. When full it is emptied, and the next node
    // becomes an anchor.
    uint32_t anchors[MOST_ANCHORS + 1];
    RecentEdge recent[RECENT_TARGETS];
} Search;

static inline bool is_near(uint32_t node, uint32_t other) {
    return node - other + NEAR < 2 * NEAR;
}

static inline void swap(Pending *one, Pending *other) {
    Pending first = *one;
    *one = *other;
    *other = first;
}

// Any order of the children will do, and one that lies near its parent is likely to be in the cache.
static inline void prefer_near_child(Pending *first, Pending *top, uint32_t parent) {
    for (Pending *child = top; child-- > first && top - child <= NEAR_LOOKAHEAD;) {
        if (!is_near(child->node, parent)) continue;
        swap(child, top);
        return;
    }
}

// The next link of a list, which looks like its parent, goes last. Otherwise every item would wait on the
// stack.
static inline void postpone_next_link(Pending *first, Pending *top, uint32_t parent, const uint8_t *degrees) {
    if (top == first + 1 && is_near(first->node, parent) && degrees[top->node] == degrees[parent] &&
        degrees[first->node] != degrees[parent])
        swap(first, top);
}

static void finish_long_array(Search *search, EdgeRange edges, Pending *children, uint64_t count) {
    const Graph *graph = search->graph;
    for (uint64_t edge = edges.first; edge < edges.end; edge++) search->listed[graph->targets[edge] / 64] = 0;
    if (count < graph_least_sorted(graph)) return;
    for (uint64_t i = 0; i < count; i++) bits_add(search->listed, children[i].node);
    for (uint64_t i = count, last = 0; i-- > 0;)
        children[i].node = (uint32_t)(last = bits_take_lowest(search->listed, last));
}

// All of a node's children are pushed at once, which lets their memory load while the first is explored. A
// child that is found some other way before its turn is no child after all, and its entry becomes a side
// edge.
WIDE static void search_from(Search *search, uint32_t root) {
    const Graph graph = *search->graph;
    uint32_t *restrict anchors = search->anchors;
    const Degrees degrees = *search->degrees;
    Parents parents = search->result.parents;
    uint64_t *restrict seen = search->seen;
    Pending *restrict stack = search->stack;
    FoundEdges found = search->result.found;
    uint64_t height = 0;
    uint32_t count = search->result.count, anchor_height = 0;
    for (Pending next = {root, 0};;) {
        uint32_t node = next.node, number = count++;
        uint64_t first = graph_first_edge(&graph, node);
        EdgeRange edges = {first, first + degrees_get(&degrees, node)};
        assert(next.parent < number);
        bits_add(seen, node);
        graph.first_edges[node] = number;
        parents_add(&parents, number, next.parent);
        if (number % REPORT_EVERY == 0) progress_advance(REPORT_EVERY);
        while (anchors[anchor_height] > next.parent) anchor_height--;
        if (anchor_height == MOST_ANCHORS) anchor_height = 0;
        anchors[anchor_height + 1] = number;
        anchor_height += anchor_height == 0 || node >= graph.object_count || bits_has(search->shared, node);

        // A collector copies objects depth first too, so what is wanted next mostly lies around here.
        __builtin_prefetch(graph.targets + first + 48);
        __builtin_prefetch(graph.targets + first - 24);
        __builtin_prefetch(graph.first_edges + node + 32);
        __builtin_prefetch(graph.first_edges + node - 16);

        uint64_t first_child = height;
        bool is_long = __builtin_expect(edges.end - edges.first > MANY_EDGES, 0);
        for (uint64_t edge = edges.end; edge-- > edges.first;) {
            uint32_t target = graph.targets[edge];
            // A long array may hold the same few objects again and again.
            if (is_long && bits_has(search->listed, target)) continue;
            if (is_long) bits_add(search->listed, target);
            if (!bits_has(seen, target)) {
                __builtin_prefetch(&graph.first_edges[target]);
                __builtin_prefetch(&degrees.of[target]);
                stack[height++] = (Pending){target, number};
                continue;
            }
            RecentEdge *recent = &search->recent[target % RECENT_TARGETS];
            bool replaces = (recent->target == target) & (recent->anchor_height <= anchor_height) &
                            (anchors[recent->anchor_height] == recent->anchor);
            found.marks[recent->edge / 64] |= (uint64_t)!replaces << recent->edge % 64;
            *recent = (RecentEdge){target, anchors[anchor_height], anchor_height, edge};
        }
        if (is_long) finish_long_array(search, edges, stack + first_child, height - first_child);
        if (height - first_child > 1 && !is_near(stack[height - 1].node, node))
            prefer_near_child(stack + first_child, stack + height - 1, node);
        if (height - first_child > 1)
            postpone_next_link(stack + first_child, stack + height - 1, node, degrees.of);
        search->highest_stack = MAX(search->highest_stack, height);
        for (; height > 0 && bits_has(seen, stack[height - 1].node); height--) {
            found.pairs[found.pair_count++] = (SideEdge){stack[height - 1].node, stack[height - 1].parent};
            if (search->highest_stack - height < RELEASE_ENTRIES) continue;
            pages_release(stack, height * sizeof *stack,
                          (search->highest_stack + RELEASE_ENTRIES) * sizeof *stack);
            search->highest_stack = height;
        }
        if (height == 0) break;
        // While the search descends, the entries below will not be wanted soon.
        if (height > FAR_LOOKAHEAD && height <= first_child) {
            __builtin_prefetch(&graph.first_edges[stack[height - FAR_LOOKAHEAD].node]);
            __builtin_prefetch(&degrees.of[stack[height - FAR_LOOKAHEAD].node]);
            __builtin_prefetch(&graph.targets[graph.first_edges[stack[height - NEAR_LOOKAHEAD].node]]);
        }
        next = stack[--height];
    }
    search->result.count = count;
    search->result.parents = parents;
    search->result.found = found;
}

SearchTree depth_first_search(const Graph *graph, const Degrees *degrees, const ObjectList *roots,
                              const uint64_t *shared) {
    Search *search = memory_new(1, sizeof *search);
    uint64_t no_edge = round_up(graph->edge_count, STRETCH_EDGES);
    search->result =
        (SearchTree){.count = 1,
                     .numbers = graph->first_edges,
                     .parents = parents_create(graph->node_count + (uint64_t)1),
                     .found = {.marks = pages_new(bits_words(no_edge), sizeof(uint64_t)),
                               .pairs = pages_new_in_order(graph->edge_count, sizeof(SideEdge))}};
    search->graph = graph;
    search->degrees = degrees;
    search->shared = shared;
    search->seen = pages_new(bits_words(graph->node_count), sizeof(uint64_t));
    search->listed = pages_new(bits_words(graph->node_count), sizeof(uint64_t));
    search->stack = pages_new_in_order(graph->edge_count + RELEASE_ENTRIES, sizeof(Pending));

    for (size_t i = 0; i < RECENT_TARGETS; i++)
        search->recent[i] = (RecentEdge){.target = NO_OBJECT, .edge = no_edge};
    parents_add(&search->result.parents, 0, 0);
    // Each root is a child of the virtual one, whatever else leads to it.
    for (size_t i = 0; i < roots->count; i++) bits_add(search->seen, roots->items[i]);
    for (size_t i = 0; i < roots->count; i++) search_from(search, roots->items[i]);
    SearchTree result = search->result;
    for (size_t i = 0; i < RECENT_TARGETS; i++) bits_add(result.found.marks, search->recent[i].edge);
    for (uint64_t node = 0; (node = bits_next_missing(search->seen, node)) < graph->node_count; node++)
        result.numbers[node] = 0;
    pages_free(search->seen);
    pages_free(search->listed);
    pages_free(search->stack);
    free(search);
    return result;
}
