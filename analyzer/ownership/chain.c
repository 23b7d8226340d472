#include "analyzer/ownership/chain.h"

#include "analyzer/heap/climb.h"
#include "analyzer/heap/threads.h"
#include "analyzer/heap/values.h"
#include "analyzer/ownership/owner.h"
#include "base/text.h"

#include <inttypes.h>

enum { LONGEST_PERIOD = 12, LEAST_REPEATS = 4, MOST_STOPS = 160, LONGEST_KEY = 60 };

// A position on the path that is shown, and how many links were skipped to get there.
typedef struct {
    size_t place;
    uint64_t skipped;
    size_t period; // of what was skipped; 0 if it was irregular
} Stop;

typedef LONG_ARRAY(Stop) Stops;

typedef struct {
    Query *query;
    Arena *arena;
    bool show_values;
    Trail path;
    ClassIndex *classes; // from the root down, as are the places
    // Where the slots come from: the hops if there are any, or else the holders' labels up to that place.
    const Hop *hops;
    size_t labelled;
} Tracer;

static ObjectIndex object_at(const Tracer *tracer, size_t place) {
    return tracer->path.items[tracer->path.count - 1 - place];
}

static void trace(Tracer *tracer, ObjectIndex object, ColumnId column, ObjectIndex last) {
    const Heap *heap = tracer->query->heap;
    Trail *path = &tracer->path;
    climb_to_top(heap, column, object, path);
    tracer->labelled = column == COLUMN_HOLDER ? path->count : 0;
    if (last != NO_OBJECT) {
        LONG_ARRAY_PUSH(path, last);
        memmove(path->items + 1, path->items, (path->count - 1) * sizeof last);
        path->items[0] = last;
    }
}

// A label does not tell an array's elements apart.
static Slot slot_to(const Tracer *tracer, size_t place) {
    const Heap *heap = tracer->query->heap;
    ObjectIndex source = object_at(tracer, place - 1), target = object_at(tracer, place);
    if (heap_class(heap, source)->element_type) return heap_slot_between(heap, source, target);
    if (tracer->hops) return tracer->hops[place].slot;
    return place < tracer->labelled ? heap_holder_slot(heap, target)
                                    : heap_slot_between(heap, source, target);
}

// Where the classes after `place` repeat, one round is kept and the rest skipped.
static Stop next_stop(const Tracer *tracer, size_t place) {
    for (size_t period = 1; period <= LONGEST_PERIOD && period <= place + 1; period++) {
        size_t end = place + 1;
        while (end < tracer->path.count && tracer->classes[end] == tracer->classes[end - period]) end++;
        size_t rounds = (end - place - 1) / period;
        if (rounds >= LEAST_REPEATS)
            return (Stop){place + 1 + (rounds - 1) * period, (rounds - 1) * period, period};
    }
    return (Stop){.place = place + 1};
}

static Stops find_stops(const Tracer *tracer) {
    Stops stops = {0};
    for (Stop stop = {0}; stop.place < tracer->path.count; stop = next_stop(tracer, stop.place))
        LONG_ARRAY_PUSH(&stops, stop);
    if (stops.count <= MOST_STOPS) return stops;
    size_t half = MOST_STOPS / 2;
    memmove(stops.items + half, stops.items + stops.count - half, half * sizeof *stops.items);
    stops.items[half] =
        (Stop){stops.items[half].place, stops.items[half].place - stops.items[half - 1].place - 1, 0};
    stops.count = MOST_STOPS;
    return stops;
}

static const char *key_text(const Tracer *tracer, ObjectIndex node) {
    Query *query = tracer->query;
    ObjectIndex key = heap_reference(query->heap, node, FIELD_NODE_KEY);
    if (key == NO_OBJECT || !tracer->show_values) return NULL;
    const char *text = values_string(query, key, LONGEST_KEY, tracer->arena);
    if (text) return arena_format(tracer->arena, "[\"%s\"]", text);
    int64_t number = values_number(query, key, FIELD_BOX_VALUE, INT64_MIN);
    return number == INT64_MIN ? NULL : arena_format(tracer->arena, "[%" PRId64 "]", number);
}

static const char *edge_text(const Tracer *tracer, Link link, ObjectIndex source, Slot slot,
                             ObjectIndex target) {
    const Heap *heap = tracer->query->heap;
    const Local *local = link.kind == LINK_LOCAL ? threads_find_local(heap, source, target) : NULL;
    const Frame *frame = local ? stacks_frame(threads_stacks(heap), local->thread, local->depth) : NULL;
    if (frame) {
        const Frame *telling = threads_telling_frame(heap, local->thread, local->depth);
        const char *text = arena_format(tracer->arena, "local in %s", frame_text(heap, frame, tracer->arena));
        return telling == frame ? text
                                : arena_format(tracer->arena, "%s under %s", text,
                                               frame_text(heap, telling, tracer->arena));
    }
    if (link.kind == LINK_ELEMENT && heap_class(heap, source)->element_type)
        return arena_format(tracer->arena, "[%u]", slot - SLOT_FIRST);
    const char *key = link.kind == LINK_VALUE ? key_text(tracer, source) : NULL;
    if (key) return key;
    return link_text(link, tracer->arena);
}

static Step root_step(const Tracer *tracer) {
    const Heap *heap = tracer->query->heap;
    Step step = {.object = object_at(tracer, 0)};
    step.link = link_of_root(heap, step.object, tracer->arena);
    step.via = link_text(step.link, tracer->arena);
    if (step.link.kind == LINK_THREAD)
        step.via = arena_format(tracer->arena, "thread \"%s\"",
                                threads_list(heap)->items[threads_find(heap, step.object)].name);
    return step;
}

static const char *fold_note(Stop stop, Arena *arena) {
    if (stop.skipped == 0) return NULL;
    if (stop.period == 0) return arena_format(arena, "after %s more steps", text_count(stop.skipped).text);
    if (stop.period == 1) return arena_format(arena, "%s links folded", text_count(stop.skipped + 1).text);
    return arena_format(arena, "these steps repeat %s more times",
                        text_count(stop.skipped / stop.period).text);
}

// Releases the tracer's path.
static Chain fold(Tracer *tracer) {
    Query *query = tracer->query;
    const Heap *heap = query->heap;
    Arena *arena = tracer->arena;
    tracer->classes = pages_new(tracer->path.count, sizeof *tracer->classes);
    for (size_t place = 0; place < tracer->path.count; place++)
        tracer->classes[place] = heap_class_index(heap, object_at(tracer, place));
    Stops stops = find_stops(tracer);
    Chain chain = {.steps = arena_new(arena, stops.count, sizeof(Step)), .length = tracer->path.count - 1};
    chain.steps[chain.count++] = root_step(tracer);
    bool is_inside = false;
    const char *note = NULL;
    for (size_t i = 1; i < stops.count; i++) {
        ObjectIndex source = object_at(tracer, stops.items[i].place - 1),
                    target = object_at(tracer, stops.items[i].place);
        Slot slot = slot_to(tracer, stops.items[i].place);
        Role role = collection_role(heap, source, is_inside, slot, target);
        if (stops.items[i].skipped) note = fold_note(stops.items[i], arena);
        is_inside = role_leads_inside(role);
        if (is_inside && i + 1 < stops.count) continue;
        Link link =
            link_of_edge(query, source, slot, target, role, chain.steps[chain.count - 1].object, arena);
        const char *via = edge_text(tracer, link, source, slot, target);
        if (heap_is_class(heap, target))
            via = arena_format(arena, "%s: class %s", via, heap->classes.items[target].name);
        chain.steps[chain.count++] = (Step){target, link, via, note};
        note = NULL;
    }
    Link *links = arena_new(arena, chain.count, sizeof *links);
    for (size_t i = 0; i < chain.count; i++) links[i] = chain.steps[i].link;
    chain.owner = owner_of_links(heap, links, chain.count);
    pages_free(stops.items);
    pages_free(tracer->classes);
    pages_free(tracer->path.items);
    return chain;
}

// `last` is an object that `object` refers to, with which the chain is to end, or NO_OBJECT.
static Chain find(Query *query, ObjectIndex object, ColumnId column, ObjectIndex last, bool show_values,
                  Arena *arena) {
    if (heap_reachability(query->heap, object) == REACH_NONE) return (Chain){.owner = -1};
    Tracer tracer = {.query = query, .arena = arena, .show_values = show_values};
    trace(&tracer, object, column, last);
    return fold(&tracer);
}

Chain chain_along(Query *query, Hops path, bool show_values, Arena *arena) {
    Tracer tracer = {.query = query, .arena = arena, .show_values = show_values, .hops = path.items};
    for (size_t i = path.count; i-- > 0;) LONG_ARRAY_PUSH(&tracer.path, path.items[i].object);
    return fold(&tracer);
}

Chain chain_find(Query *query, ObjectIndex object, ColumnId column, bool show_values, Arena *arena) {
    return find(query, object, column, NO_OBJECT, show_values, arena);
}

Chain chain_by_reference(Query *query, ObjectIndex source, ObjectIndex target, bool show_values,
                         Arena *arena) {
    return find(query, source, COLUMN_HOLDER, target, show_values, arena);
}

Chain chain_through(Query *query, ObjectIndex source, Link link, ObjectIndex target, bool show_values,
                    Arena *arena) {
    Chain chain = chain_find(query, source, COLUMN_HOLDER, show_values, arena);
    Step *steps = arena_new(arena, chain.count + 1, sizeof *steps);
    if (chain.count > 0) memcpy(steps, chain.steps, chain.count * sizeof *steps);
    steps[chain.count] = (Step){.object = target, .link = link, .via = link_text(link, arena)};
    return (Chain){steps, chain.count + 1, chain.length + 1, (int)chain.count};
}
