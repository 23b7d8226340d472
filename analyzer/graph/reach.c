#include "analyzer/graph/reach.h"

#include "base/bits.h"
#include "base/pages.h"
#include "base/progress.h"
#include "base/wide.h"

#include <assert.h>
#include <string.h>

enum { LOOKAHEAD = 64, STRIDE = 1 << 16, LEAST_BLOCK_OBJECTS = 8, BLOCK_EDGES = 1024, EDGES_AT_ONCE = 8 };

typedef struct {
    const Graph *graph;
    Reach reach; // a search for shortest chains fills only the chains
    uint64_t *seen;
    ObjectIndex *queue;
    uint64_t head, tail;
    Reachability level;
    LONG_ARRAY(uint64_t) referents[REACH_NONE]; // edges by strength, until that level's turn
} Search;

static Search search_create(const Graph *graph) {
    return (Search){.graph = graph,
                    .reach.chains.edges = pages_new(bits_words(graph->edge_count), sizeof(uint64_t)),
                    .seen = pages_new(bits_words(graph->object_count), sizeof(uint64_t)),
                    .queue = pages_new_in_order(graph->object_count + (size_t)1, sizeof(ObjectIndex))};
}

// Returns whether the object is new.
static inline bool visit(Search *search, ObjectIndex object) {
    if (bits_has(search->seen, object)) {
        if (search->reach.shared) bits_add(search->reach.shared, object);
        return false;
    }
    assert(search->tail < search->graph->object_count);
    bits_add(search->seen, object);
    search->queue[search->tail++] = object;
    return true;
}

static inline void follow(Search *search, uint64_t edge) {
    ObjectIndex target = search->graph->targets[edge];
    uint8_t *levels = search->level == REACH_STRONG ? NULL : search->reach.reachability;
    if (visit(search, target)) {
        bits_add(search->reach.chains.edges, edge);
        if (levels) levels[target] = (uint8_t)search->level;
    } else if (levels && levels[target] < search->level) {
        bits_add(search->reach.weaker, edge);
    }
}

// Returns whether the edge is one that is not followed now.
static inline bool defer(Search *search, const Graph *graph, uint64_t edge) {
    Slot kind = graph_edge_kind(graph, edge);
    if (__builtin_expect(kind == SLOT_FIRST, 1)) return false;
    if (kind != SLOT_LOCAL) LONG_ARRAY_PUSH(&search->referents[MAX(kind, search->level)], edge);
    return true;
}

static void sort_children(const Graph *graph, ObjectIndex *children, uint64_t count) {
    uint64_t *listed = pages_new(bits_words(graph->object_count), sizeof *listed);
    for (uint64_t i = 0; i < count; i++) bits_add(listed, children[i]);
    for (uint64_t i = 0, last = 0; i < count; i++)
        children[i] = (ObjectIndex)(last = bits_take_lowest(listed, last));
    pages_free(listed);
}

static inline void expand_one(Search *search, const Graph *graph) {
    EdgeRange edges = graph_edges(graph, search->queue[search->head++]);
    uint64_t first_child = search->tail;
    for (uint64_t edge = edges.first; edge < edges.end; edge++)
        if (!defer(search, graph, edge)) follow(search, edge);
    if (search->tail - first_child >= graph_least_sorted(graph))
        sort_children(search->graph, search->queue + first_child, search->tail - first_child);
}

// Takes objects from the queue for as long as their edges fit, and returns the count of those.
static inline size_t list_edges(Search *search, const Graph *graph, uint64_t limit,
                                uint64_t *restrict edges) {
    const ObjectIndex *queue = search->queue;
    uint64_t head = search->head, tail = search->tail;
    size_t count = 0;
    for (; head < limit; head++) {
        __builtin_prefetch(&graph->first_edges[queue[MIN(head + LOOKAHEAD, tail - 1)]]);
        EdgeRange range = graph_edges(graph, queue[head]);
        size_t end = count + (range.end - range.first);
        if (end > BLOCK_EDGES) break;
        __builtin_prefetch(&graph->targets[range.first]);
        for (size_t i = 0; i < EDGES_AT_ONCE; i++) edges[count + i] = range.first + i;
        if (__builtin_expect(end - count > EDGES_AT_ONCE, 0))
            for (size_t i = EDGES_AT_ONCE; i < end - count; i++) edges[count + i] = range.first + i;
        __builtin_prefetch(&graph->kind_blocks[range.first / KIND_BLOCK_EDGES]);
        __builtin_prefetch(&search->reach.chains.edges[range.first / 64], 1);
        count = end;
    }
    search->head = head;
    return count;
}

// Does for many strongly reachable objects what expand_one() does. It goes in stages that have no branch to
// mispredict, so that the misses of the cache overlap.
static inline void expand_block(Search *search, const Graph *graph, uint64_t limit) {
    uint64_t edges[BLOCK_EDGES + EDGES_AT_ONCE], *restrict seen = search->seen;
    ObjectIndex targets[BLOCK_EDGES], *restrict fresh = search->queue + search->tail;
    size_t listed = list_edges(search, graph, limit, edges), count = 0, fresh_count = 0;
    for (size_t i = 0; i < listed; i++) {
        if (defer(search, graph, edges[i])) continue;
        __builtin_prefetch(&seen[(targets[count] = graph->targets[edges[i]]) / 64], 1);
        edges[count++] = edges[i];
    }
    for (size_t i = 0; i < count; i++) {
        ObjectIndex target = fresh[fresh_count] = targets[i];
        targets[i - fresh_count] = target;
        edges[fresh_count] = edges[i];
        fresh_count += !bits_has(seen, target);
        bits_add(seen, target);
    }
    uint64_t *taken = search->reach.chains.edges, *shared = search->reach.shared;
    for (size_t i = 0; i < fresh_count; i++) bits_add(taken, edges[i]);
    for (size_t i = 0; shared && i < count - fresh_count; i++) bits_add(shared, targets[i]);
    search->tail += fresh_count;
}

// Follows the edges of queued objects, up to queue position `limit`.
WIDE static void expand(Search *search, uint64_t limit) {
    const Graph graph = *search->graph;
    for (uint64_t end, head; (head = search->head) < (end = MIN(search->tail, limit));) {
        if (end - head >= LEAST_BLOCK_OBJECTS && search->level == REACH_STRONG)
            expand_block(search, &graph, end);
        if (search->head == head) expand_one(search, &graph);
    }
}

static void drain(Search *search) {
    while (search->head < search->tail) {
        uint64_t start = search->head;
        expand(search, start + STRIDE);
        progress_advance(search->head - start);
        // Moving the queue down costs less than touching new memory.
        uint64_t waiting = search->tail - search->head;
        if (waiting > 3 * search->head) continue;
        memmove(search->queue, search->queue + search->head, waiting * sizeof *search->queue);
        search->head = 0;
        search->tail = waiting;
    }
}

static void visit_roots(Search *search, const Roots *roots, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) visit(search, roots->objects.items[i]);
}

static void visit_local(Search *search, const Stacks *stacks, const Local *local) {
    if (visit(search, local->object))
        LONG_ARRAY_PUSH(&search->reach.chains.locals,
                        (LocalStep){stacks->threads.items[local->thread].object, local->object});
}

static void follow_referents(Search *search) {
    for (search->level = REACH_SOFT; search->level < REACH_NONE; search->level++) {
        // What these referents hold may add references of this strength.
        for (size_t done = 0; done < search->referents[search->level].count; drain(search)) {
            for (; done < search->referents[search->level].count; done++)
                follow(search, search->referents[search->level].items[done]);
        }
        search->referents[search->level].count = 0;
    }
    search->level = REACH_STRONG;
}

static Reach search_finish(Search *search) {
    pages_free(search->seen);
    pages_free(search->queue);
    for (size_t level = 0; level < REACH_NONE; level++) pages_free(search->referents[level].items);
    return search->reach;
}

typedef struct {
    uint32_t height; // of its frame above the bottom of the stack
    uint32_t place;  // in that frame
    const Local *local;
} RankedLocal;

static int compare_ages(const RankedLocal *left, const RankedLocal *right) {
    return left->height != right->height ? COMPARE(left->height, right->height)
                                         : COMPARE(left->place, right->place);
}

static int compare_ranks(const void *left_item, const void *right_item) {
    const RankedLocal *left = left_item, *right = right_item;
    int order = compare_ages(left, right);
    return order ? order : COMPARE(left->local, right->local);
}

// In `shop.orders.add(new Order())` one frame holds both the shop and its list. Starting from the older
// local, the shop, gives a chain that names the field `orders`.
static void follow_locals_oldest_first(Search *search, const Roots *roots) {
    const Stacks *stacks = &roots->stacks;
    LONG_ARRAY(RankedLocal) ranked = {0};
    uint32_t place = 0;
    for (size_t i = 0; i < roots->listed_locals.count; i++) {
        const Local *local = &roots->listed_locals.items[i];
        uint32_t frames = stacks->threads.items[local->thread].frame_count;
        bool is_same_frame = i > 0 && local[-1].thread == local->thread && local[-1].depth == local->depth;
        place = is_same_frame ? place + 1 : 0;
        LONG_ARRAY_PUSH(&ranked, local->depth == NO_FRAME
                                     ? (RankedLocal){UINT32_MAX, 0, local}
                                     : (RankedLocal){frames - local->depth, place, local});
    }
    LONG_ARRAY_SORT(&ranked, compare_ranks);
    for (size_t i = 0; i < ranked.count; i++) {
        visit_local(search, stacks, ranked.items[i].local);
        if (i + 1 == ranked.count || compare_ages(&ranked.items[i], &ranked.items[i + 1]) != 0) drain(search);
    }
    pages_free(ranked.items);
}

static void adopt(Search *search, Roots *roots, ObjectIndex object) {
    LONG_ARRAY_PUSH(&roots->objects, object);
    visit(search, object);
}

static void adopt_unreferenced(Search *search, Roots *roots) {
    const Graph *graph = search->graph;
    uint64_t *referenced = pages_new(bits_words(graph->object_count), sizeof(uint64_t));
    for (uint64_t edge = 0; edge < graph->edge_count; edge++) bits_add(referenced, graph->targets[edge]);
    for (ObjectIndex object = 0; object < graph->object_count; object++)
        if (!bits_has(referenced, object) && !bits_has(search->seen, object)) adopt(search, roots, object);
    pages_free(referenced);
    drain(search);
}

static void adopt_cycles(Search *search, Roots *roots) {
    for (ObjectIndex object = 0; object < search->graph->object_count; object++) {
        if (bits_has(search->seen, object)) continue;
        adopt(search, roots, object);
        drain(search);
    }
    follow_referents(search);
}

// Follows either the edges from the threads to their context, or all their others.
static void expand_threads(Search *search, const Roots *roots, const Map *context_edges, bool wants_context) {
    const Graph *graph = search->graph;
    for (size_t i = roots->class_count; i < roots->class_and_thread_count; i++) {
        EdgeRange edges = graph_edges(graph, roots->objects.items[i]);
        for (uint64_t edge = edges.first; edge < edges.end; edge++) {
            if (map_has(context_edges, edge) == wants_context && !defer(search, graph, edge))
                follow(search, edge);
        }
    }
}

static void follow_lasting_holders(Search *search, const Roots *roots, const Map *context_edges) {
    // The threads go through the queue unexpanded, so that no static leads into one.
    visit_roots(search, roots, roots->class_count, roots->class_and_thread_count);
    search->head = search->tail;
    visit_roots(search, roots, 0, roots->class_count);
    drain(search);
    for (size_t i = 0; i < roots->program_objects.count; i++) {
        visit_local(search, &roots->stacks, &roots->program_objects.items[i]);
        drain(search);
    }
    expand_threads(search, roots, context_edges, false);
    drain(search);
    expand_threads(search, roots, context_edges, true);
    drain(search);
    for (size_t i = 0; i < roots->class_value_maps.count; i++)
        visit(search, roots->class_value_maps.items[i]);
    drain(search);
    size_t words = bits_words(search->graph->object_count);
    search->reach.lasting =
        memcpy(pages_new(words, sizeof(uint64_t)), search->seen, words * sizeof(uint64_t));
}

Reach reach_find_owners(const Graph *graph, Roots *roots, const Map *context_edges, bool adopt_orphans) {
    Search search = search_create(graph);
    search.reach.reachability = pages_new(graph->object_count, 1);
    search.reach.weaker = pages_new_sparse(bits_words(graph->edge_count), sizeof(uint64_t));
    search.reach.shared = pages_new(bits_words(graph->object_count), sizeof(uint64_t));
    follow_lasting_holders(&search, roots, context_edges);
    follow_locals_oldest_first(&search, roots);
    visit_roots(&search, roots, roots->class_and_thread_count, roots->objects.count);
    drain(&search);
    if (adopt_orphans) adopt_unreferenced(&search, roots);
    follow_referents(&search);
    if (adopt_orphans) adopt_cycles(&search, roots);
    for (uint64_t object = 0; (object = bits_next_missing(search.seen, object)) < graph->object_count;
         object++)
        search.reach.reachability[object] = REACH_NONE;
    return search_finish(&search);
}

Chains reach_find_nearest(const Graph *graph, const Roots *roots) {
    Search search = search_create(graph);
    visit_roots(&search, roots, 0, roots->objects.count);
    expand(&search, search.tail);
    const Stacks *stacks = &roots->stacks;
    for (size_t i = 0; i < stacks->locals.count; i++) visit_local(&search, stacks, &stacks->locals.items[i]);
    drain(&search);
    follow_referents(&search);
    return search_finish(&search).chains;
}

void reach_destroy(Reach *reach) {
    chains_destroy(&reach->chains);
    PAGES_DROP(reach->reachability);
    PAGES_DROP(reach->shared);
    PAGES_DROP(reach->lasting);
    PAGES_DROP(reach->weaker);
}

void reach_cut_weaker_edges(const Reach *reach, const Roots *roots, Graph *graph) {
    for (size_t word = 0; word < bits_words(graph->object_edge_count); word++)
        for (uint64_t bits = reach->weaker[word]; bits; bits &= bits - 1)
            graph_redirect(graph, word * 64 + (uint64_t)__builtin_ctzll(bits), roots->objects.items[0]);
}
