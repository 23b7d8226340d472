// A chain that starts at a library's own registry or thread names nothing of the application. This looks for
// the field or local by which the application reaches the same objects.
#include "analyzer/diagnose/probe.h"

#include "analyzer/heap/threads.h"

enum { MOST_VISITS = 2000, MOST_EDGES = 64, MOST_STEPS = 4, LEAST_PART = 8 };

typedef struct {
    ObjectIndex object;
    unsigned steps;   // since the handle
    const char *name; // of the handle
} Visit;

typedef struct {
    const Probe *probe;
    Map places; // on the chain, counted from 1
    Map seen;
    ARRAY(Visit) queue;
    uint64_t best_place;
    const char *best;
} Search;

static void visit(Search *search, Visit next) {
    const Heap *heap = search->probe->query->heap;
    uint64_t place = map_has(&search->places, next.object) ? map_get(&search->places, next.object) : 0;
    if (place > search->best_place) search->best = next.name;
    search->best_place = MAX(search->best_place, place);
    // Through a class, a loader or a thread, everything reaches everything.
    if (place || next.steps == MOST_STEPS || search->queue.count == MOST_VISITS ||
        map_add(&search->seen, next.object, 1) > 1 || heap_is_class(heap, next.object) ||
        heap_is(heap, next.object, CLASSES_LOADER) || heap_is(heap, next.object, CLASSES_THREAD))
        return;
    ARRAY_PUSH(&search->queue, next);
}

static void expand(Search *search, Visit from) {
    const Probe *probe = search->probe;
    const Heap *heap = probe->query->heap;
    Edges edges = heap_edges(heap, from.object);
    const Class *klass =
        heap_is_class(heap, from.object) ? &heap->classes.items[from.object] : heap_class(heap, from.object);
    bool is_own = !klass->element_type && probe_is_application(probe, klass->name);
    for (uint64_t edge = edges.first; edge < edges.end && edges.end - edges.first <= MOST_EDGES; edge++) {
        if (heap_slot(heap, edge) < SLOT_FIRST) continue;
        Visit next = {heap_target(heap, edge), from.steps + 1, from.name};
        Link link = is_own ? link_of_edge(probe->query, from.object, heap_slot(heap, edge), next.object,
                                          ROLE_PLAIN, from.object, probe->arena)
                           : (Link){0};
        if (is_own && link_is_in_source(link) && probe_is_application(probe, link.name))
            next = (Visit){next.object, 0, link.name};
        if (next.name) visit(search, next);
    }
}

void probe_handle(const Probe *probe) {
    const Heap *heap = probe->query->heap;
    const Suspect *suspect = probe->suspect;
    if (suspect_seen(suspect, SEEN_OWNER_ORIGIN) == ORIGIN_APPLICATION ||
        suspect->bytes < summary_bytes(&heap->summary) / LEAST_PART)
        return;
    Search search = {.probe = probe};
    // The JDK's registries are everybody's.
    for (size_t i = 1; i < probe->chain.count; i++) {
        ObjectIndex object = probe->chain.steps[i].object;
        if (i + 1 == probe->chain.count ||
            heap_origin(heap, heap_class(heap, object)->name) != ORIGIN_PLATFORM)
            map_put(&search.places, object, i + 1);
    }
    for (ClassIndex i = 0; i < heap->classes.count && search.queue.count < MOST_VISITS / 2; i++)
        if (heap->classes.items[i].loader != NO_OBJECT &&
            probe_is_application(probe, heap->classes.items[i].name))
            expand(&search, (Visit){i, 0, NULL});
    const Stacks *stacks = threads_stacks(heap);
    for (size_t i = 0; i < MIN(stacks->locals.count, MOST_VISITS); i++) {
        const Local *local = &stacks->locals.items[i];
        const Frame *frame = stacks_frame(stacks, local->thread, local->depth);
        if (frame && probe_is_application(probe, frame->class_name))
            visit(&search, (Visit){local->object, 0, frame_method(heap, frame, probe->arena)});
    }
    for (size_t i = 0; i < search.queue.count; i++) expand(&search, search.queue.items[i]);
    if (search.best) observe(probe->seen, SEEN_HANDLE, 1, search.best);
    map_destroy(&search.places);
    map_destroy(&search.seen);
    free(search.queue.items);
}
