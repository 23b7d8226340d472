#include "tests/graph/naive.h"

// Removing each vertex in turn takes quadratic time, so larger graphs are solved by iteration.
enum { MOST_REMOVED = 3000 };

static void add_edge(Naive *naive, NodeId source, NodeId target, Slot slot) {
    if (target < DANGLING_NODE) ARRAY_PUSH(&naive->vertices[source].edges, (NaiveEdge){target, slot});
}

static void add_node_edges(Naive *naive, const Sample *sample, NodeId id) {
    const Node *node = &sample->nodes.items[id];
    Reachability strength = SAMPLE_CLASSES[node->klass].strength;
    add_edge(naive, id, node->klass, SLOT_CLASS);
    for (uint32_t i = 0; i < node->reference_count; i++)
        add_edge(naive, id, sample_references(sample, id)[i],
                 strength != REACH_STRONG && i == node->reference_count - 1 ? strength : SLOT_FIRST + i);
    if (id >= SAMPLE_CLASS_COUNT) return;
    if (id != OBJECT_CLASS) add_edge(naive, id, SAMPLE_CLASSES[id].super, SLOT_SUPER);
    add_edge(naive, id, sample->loaders[id], SLOT_LOADER);
    add_edge(naive, sample->loaders[id] == NULL_NODE ? naive->top : sample->loaders[id], id, SLOT_DEFINED);
}

static void add_threads(Naive *naive, const Sample *sample) {
    NodeId first_frame = (NodeId)sample->nodes.count;
    for (uint32_t number = 0; number < sample->threads.count; number++) {
        SampleThread thread = sample->threads.items[number];
        add_edge(naive, naive->top, thread.object, SLOT_FIRST);
        for (NodeId frame = first_frame; frame < first_frame + thread.frame_count; frame++) {
            add_edge(naive, thread.object, frame, SLOT_LOCAL);
            naive->vertices[frame].object = thread.object;
        }
        for (size_t i = 0; i < sample->locals.count; i++) {
            SampleLocal local = sample->locals.items[i];
            if (local.thread == number)
                add_edge(naive, local.depth < 0 ? thread.object : first_frame + (NodeId)local.depth,
                         local.object, SLOT_LOCAL);
        }
        first_frame += thread.frame_count;
    }
}

static Reachability level_through(const Naive *naive, NodeId source, NaiveEdge edge) {
    return MAX(naive->vertices[source].level, slot_is_referent(edge.slot) ? edge.slot : REACH_STRONG);
}

bool naive_holds(const Naive *naive, NodeId source, NaiveEdge edge) {
    return level_through(naive, source, edge) == naive->vertices[edge.target].level;
}

// Relaxes edges until no level gets stronger and no distance shorter.
static void find_levels(Naive *naive) {
    ARRAY(NodeId) changed = {0};
    naive->vertices[naive->top].level = REACH_STRONG;
    ARRAY_PUSH(&changed, naive->top);
    for (size_t next = 0; next < changed.count; next++) {
        NodeId source = changed.items[next];
        const Vertex *from = &naive->vertices[source];
        for (size_t i = 0; i < from->edges.count; i++) {
            NaiveEdge edge = from->edges.items[i];
            Vertex *to = &naive->vertices[edge.target];
            Reachability level = level_through(naive, source, edge);
            uint32_t distance = from->distance + (to->object == edge.target);
            if (level > to->level || (level == to->level && distance >= to->distance)) continue;
            to->level = level;
            to->distance = distance;
            ARRAY_PUSH(&changed, edge.target);
        }
    }
    free(changed.items);
}

// Lists what the top reaches without `removed`, breadth first, and returns how many there are.
static size_t mark(const Naive *naive, NodeId removed, bool *is_marked, NodeId *queue) {
    for (NodeId id = 0; id <= naive->top; id++) is_marked[id] = id == naive->top;
    size_t count = 0;
    queue[count++] = naive->top;
    for (size_t next = 0; next < count; next++) {
        const Vertex *from = &naive->vertices[queue[next]];
        for (size_t i = 0; i < from->edges.count; i++) {
            NaiveEdge edge = from->edges.items[i];
            if (edge.target == removed || is_marked[edge.target] || !naive_holds(naive, queue[next], edge))
                continue;
            is_marked[edge.target] = true;
            queue[count++] = edge.target;
        }
    }
    return count;
}

// A vertex retains what is lost without it. Of those that a vertex is lost without, the last is the nearest.
static void dominate_by_removal(Naive *naive, bool *is_marked) {
    NodeId *queue = memory_new(naive->top + 1, sizeof *queue);
    const NodeId *first = naive->reachable.items + 1, *end = naive->reachable.items + naive->reachable.count;
    for (const NodeId *removed = first; removed < end; removed++) {
        mark(naive, *removed, is_marked, queue);
        for (const NodeId *lost = first; lost < end; lost++) {
            if (is_marked[*lost]) continue;
            naive->vertices[*removed].retained += naive->vertices[*lost].size;
            if (lost != removed) naive->vertices[*lost].dominator = *removed;
        }
    }
    free(queue);
}

// Starts from the breadth-first tree, and moves a vertex up until its dominator is above all that hold it.
static void dominate_by_iteration(Naive *naive) {
    Vertex *vertices = naive->vertices;
    uint32_t *places = memory_new(naive->top + 1, sizeof *places);
    for (uint32_t place = 1; place < naive->reachable.count; place++) {
        places[naive->reachable.items[place]] = place;
        vertices[naive->reachable.items[place]].dominator = NULL_NODE;
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t place = 0; place < naive->reachable.count; place++) {
            NodeId source = naive->reachable.items[place];
            for (size_t i = 0; i < vertices[source].edges.count; i++) {
                NaiveEdge edge = vertices[source].edges.items[i];
                if (!naive_holds(naive, source, edge) || vertices[edge.target].dominator == naive->top)
                    continue;
                NodeId *dominator = &vertices[edge.target].dominator, left = source;
                for (NodeId right = *dominator; right != NULL_NODE && left != right;) {
                    NodeId *lower = places[left] > places[right] ? &left : &right;
                    *lower = vertices[*lower].dominator;
                }
                has_changed |= *dominator != left;
                *dominator = left;
            }
        }
    }
    for (size_t place = naive->reachable.count; --place > 0;) {
        Vertex *vertex = &vertices[naive->reachable.items[place]];
        vertex->retained += vertex->size;
        vertices[vertex->dominator].retained += vertex->retained;
    }
    free(places);
}

Naive naive_solve(const Sample *sample) {
    Naive naive = {.top = (NodeId)sample->nodes.count};
    for (size_t i = 0; i < sample->threads.count; i++) naive.top += sample->threads.items[i].frame_count;
    naive.vertices = memory_new(naive.top + 1, sizeof(Vertex));
    for (NodeId id = 0; id <= naive.top; id++)
        naive.vertices[id] = (Vertex){.level = REACH_NONE,
                                      .dominator = naive.top,
                                      .object = id,
                                      .size = id < sample->nodes.count ? sample_size(sample, id) : 0};
    for (NodeId id = 0; id < sample->nodes.count; id++) add_node_edges(&naive, sample, id);
    for (size_t i = 0; i < sample->handles.count; i++)
        add_edge(&naive, naive.top, sample->handles.items[i], SLOT_FIRST);
    add_threads(&naive, sample);
    find_levels(&naive);

    bool *is_marked = memory_new(naive.top + 1, sizeof *is_marked);
    ARRAY_RESERVE(&naive.reachable, naive.top + 1);
    naive.reachable.count = mark(&naive, NULL_NODE, is_marked, naive.reachable.items);
    if (naive.top <= MOST_REMOVED)
        dominate_by_removal(&naive, is_marked);
    else
        dominate_by_iteration(&naive);
    free(is_marked);
    return naive;
}

void naive_destroy(Naive *naive) {
    for (NodeId id = 0; id <= naive->top; id++) free(naive->vertices[id].edges.items);
    free(naive->vertices);
    free(naive->reachable.items);
}

uint64_t naive_retained_by(const Naive *naive, const Sample *sample,
                           const bool is_chosen[SAMPLE_CLASS_COUNT]) {
    bool *is_inside = memory_new(naive->top + 1, sizeof *is_inside);
    uint64_t bytes = 0;
    for (size_t place = 1; place < naive->reachable.count; place++) {
        NodeId id = naive->reachable.items[place];
        is_inside[id] = is_inside[naive->vertices[id].dominator] ||
                        (id < sample->nodes.count && is_chosen[sample->nodes.items[id].klass]);
        if (is_inside[id]) bytes += naive->vertices[id].size;
    }
    free(is_inside);
    return bytes;
}
