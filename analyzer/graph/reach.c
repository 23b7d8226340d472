#include "analyzer/graph/reach.h"

#include "base/bits.h"
#include "base/pages.h"
#include "base/progress.h"

#include <assert.h>
#include <string.h>

enum { FAR_LOOKAHEAD = 32, NEAR_LOOKAHEAD = 16, STRIDE = 1 << 16, LABEL_BLOCK = 256 };

typedef struct {
    const Graph *graph;
    Reach reach; // a search for shortest chains fills only the chains
    uint64_t *seen;
    // A bit for each block of edges that has one to defer. It spares the cache nearly all labels.
    uint64_t *deferring;
    ObjectIndex *queue;
    uint64_t head, tail;
    Reachability level;
    ARRAY(uint64_t) referents[REACH_NONE]; // edges by strength, until that level's turn
} Search;

static uint64_t *find_deferring_blocks(const Graph *graph) {
    uint64_t *blocks = pages_new(bits_words(graph->edge_count / LABEL_BLOCK), sizeof *blocks);
    for (uint64_t first = 0; first < graph->edge_count; first += LABEL_BLOCK) {
        Label lowest = LABEL_FAR;
        for (uint64_t edge = first, end = MIN(first + LABEL_BLOCK, graph->edge_count); edge < end; edge++)
            lowest = MIN(lowest, graph->labels[edge]);
        if (lowest <= REACH_PHANTOM) bits_add(blocks, first / LABEL_BLOCK);
    }
    return blocks;
}

static Search search_create(const Graph *graph) {
    return (Search){.graph = graph,
                    .reach.chains.edges = pages_new(bits_words(graph->edge_count), sizeof(uint64_t)),
                    .seen = pages_new(bits_words(graph->object_count), sizeof(uint64_t)),
                    .deferring = find_deferring_blocks(graph),
                    .queue = pages_new_in_order(graph->object_count, sizeof(ObjectIndex))};
}

// Returns whether the object is new.
static bool visit(Search *search, ObjectIndex object) {
    if (bits_has(search->seen, object)) {
        if (search->reach.shared) bits_add(search->reach.shared, object);
        return false;
    }
    assert(search->tail < search->graph->object_count);
    bits_add(search->seen, object);
    search->queue[search->tail++] = object;
    return true;
}

static void follow(Search *search, uint64_t edge) {
    if (visit(search, search->graph->targets[edge])) bits_add(search->reach.chains.edges, edge);
}

static void defer(Search *search, ObjectIndex source, uint64_t edge) {
    Label label = search->graph->labels[edge];
    if (label == SLOT_LOCAL) return;
    ARRAY_PUSH(&search->referents[MAX(label, search->level)], edge);
    if (search->reach.reachability && search->level == REACH_STRONG)
        ARRAY_PUSH(&search->reach.weak_sources, source);
}

static void sort_children(const Graph *graph, ObjectIndex *children, uint64_t count) {
    uint64_t *listed = pages_new(bits_words(graph->object_count), sizeof *listed);
    for (uint64_t i = 0; i < count; i++) bits_add(listed, children[i]);
    for (uint64_t i = 0, last = 0; i < count; i++)
        children[i] = (ObjectIndex)(last = bits_take_lowest(listed, last));
    pages_free(listed);
}

// Follows the edges of queued objects, up to queue position `limit`.
static void expand(Search *search, uint64_t limit) {
    const Graph graph = *search->graph;
    ObjectIndex *restrict queue = search->queue;
    const uint64_t *deferring = search->deferring;
    uint64_t *restrict taken = search->reach.chains.edges;
    uint64_t *restrict seen = search->seen, *restrict shared = search->reach.shared;
    uint64_t head = search->head, tail = search->tail, least_sorted = graph_least_sorted(&graph);
    for (; head < tail && head < limit; head++) {
        if (head + FAR_LOOKAHEAD < tail) {
            __builtin_prefetch(&graph.first_edges[queue[head + FAR_LOOKAHEAD]]);
            uint32_t soon = graph.first_edges[queue[head + NEAR_LOOKAHEAD]];
            __builtin_prefetch(&graph.targets[soon]);
            __builtin_prefetch(&taken[soon / 64], 1);
        }
        ObjectIndex source = queue[head];
        EdgeRange edges = graph_edges(&graph, source);
        uint64_t first_child = tail;
        for (uint64_t edge = edges.first; edge < edges.end; edge++) {
            ObjectIndex target = graph.targets[edge];
            if (__builtin_expect(bits_has(deferring, edge / LABEL_BLOCK), 0) &&
                graph.labels[edge] <= REACH_PHANTOM) {
                defer(search, source, edge);
            } else if (!bits_has(seen, target)) {
                bits_add(seen, target);
                bits_add(taken, edge);
                queue[tail++] = target;
            } else if (shared) {
                bits_add(shared, target);
            }
        }
        if (tail - first_child >= least_sorted)
            sort_children(search->graph, queue + first_child, tail - first_child);
    }
    for (uint64_t at = search->head; search->level != REACH_STRONG && search->reach.reachability && at < head;
         at++) {
        search->reach.reachability[queue[at]] = (uint8_t)search->level;
        ARRAY_PUSH(&search->reach.weak_sources, queue[at]);
    }
    search->head = head;
    search->tail = tail;
}

static void drain(Search *search) {
    while (search->head < search->tail) {
        uint64_t start = search->head;
        expand(search, start + STRIDE);
        progress_advance(search->head - start);
        // Moving the queue down costs less than touching new memory.
        uint64_t waiting = search->tail - search->head;
        if (waiting > search->head) continue;
        memcpy(search->queue, search->queue + search->head, waiting * sizeof *search->queue);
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
    pages_free(search->deferring);
    pages_free(search->queue);
    for (size_t level = 0; level < REACH_NONE; level++) free(search->referents[level].items);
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
}

// Follows either the edges from the threads to their context, or all their others.
static void expand_threads(Search *search, const Roots *roots, const Map *context_edges, bool wants_context) {
    const Graph *graph = search->graph;
    for (size_t i = roots->class_count; i < roots->class_and_thread_count; i++) {
        ObjectIndex thread = roots->objects.items[i];
        EdgeRange edges = graph_edges(graph, thread);
        for (uint64_t edge = edges.first; edge < edges.end; edge++) {
            if (map_has(context_edges, edge) != wants_context) continue;
            if (graph->labels[edge] <= REACH_PHANTOM)
                defer(search, thread, edge);
            else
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
    free(reach->weak_sources.items);
    reach->weak_sources = (ObjectList){0};
}

void reach_cut_weaker_edges(const Reach *reach, Graph *graph) {
    const uint8_t *levels = reach->reachability;
    for (size_t i = 0; i < reach->weak_sources.count; i++) {
        ObjectIndex source = reach->weak_sources.items[i];
        EdgeRange edges = graph_edges(graph, source);
        for (uint64_t edge = edges.first; edge < edges.end; edge++) {
            Label strength = slot_is_referent(graph->labels[edge]) ? graph->labels[edge] : REACH_STRONG;
            if (MAX(strength, levels[source]) > levels[graph->targets[edge]])
                graph_redirect(graph, edge, source);
        }
    }
}
