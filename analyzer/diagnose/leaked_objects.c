#include "analyzer/diagnose/leaked_objects.h"

#include "analyzer/diagnose/shapes.h"
#include "analyzer/heap/conditions.h"
#include "analyzer/heap/search.h"

#include <string.h>

enum { MOST_OBJECTS_TESTED = 100000, MOST_GROUPS = 10, LEAST_COPIES = 3 };

typedef struct {
    ObjectIndex object;
    const EndedState *state;
} Leaked;

typedef ARRAY(Leaked) LeakedObjects;

static bool is_held_for_good(const Heap *heap, ObjectIndex object) {
    return object != NO_OBJECT && heap_reachability(heap, object) == REACH_STRONG;
}

static LeakedObjects find_never_kept(Query *query) {
    const Heap *heap = query->heap;
    LeakedObjects leaked = {0};
    const Knowledge *knowledge = heap->knowledge;
    bool *is_chosen = memory_new(heap->classes.count, sizeof *is_chosen);
    for (ClassIndex klass = 0; klass < heap->classes.count; klass++)
        for (size_t i = 0; heap->classes.items[klass].totals.instances && i < knowledge->ended.count; i++)
            is_chosen[klass] |= knowledge->ended.items[i].is_never_kept &&
                                binding_is(&heap->binding, klass, knowledge->ended.items[i].classes);
    Objects objects = search_instances(query, is_chosen, MOST_OBJECTS_TESTED);
    Map known = {0};
    for (size_t i = 0; i < objects.count; i++) {
        const EndedState *state = conditions_find_end(query, objects.items[i], NULL);
        if (!state || !state->is_never_kept) continue;
        ObjectIndex object = path_object(heap, objects.items[i], state->on);
        if (is_held_for_good(heap, object) && map_add(&known, object, 1) == 1)
            ARRAY_PUSH(&leaked, (Leaked){object, state});
    }
    map_destroy(&known);
    free(objects.items);
    free(is_chosen);
    return leaked;
}

void leaked_objects_charge(Query *query, Charges *charges) {
    LeakedObjects leaked = find_never_kept(query);
    for (size_t i = 0; i < leaked.count; i++)
        ARRAY_PUSH(charges, (Charge){leaked.items[i].object, MEASURE_BYTES, 0});
    free(leaked.items);
}

// A destroyed screen holds its views and fragments, which have ended with it.
static bool is_inside_another(const Heap *heap, const Map *leaked, ObjectIndex object) {
    enum { MOST_STEPS = 1000 };
    for (unsigned steps = 0;
         steps < MOST_STEPS && (object = heap_above(heap, COLUMN_HOLDER, object)) != NO_OBJECT; steps++)
        if (map_has(leaked, object)) return true;
    return false;
}

static void add_group(Query *query, const HoldingMap *map, Findings *findings, Leaked example,
                      uint64_t count) {
    uint32_t holding = holding_map_get(map, example.object);
    Suspect suspect = shapes_suspect_at(query, map, findings, holding);
    // A call that is still tidying up may hold one for a moment.
    if (suspect.lifetime == LIFETIME_FRAME && suspect_seen(&suspect, SEEN_SITE) == 0) return;
    // Live ones may be in the same place.
    suspect.bytes = (uint64_t)((double)suspect.bytes * (double)count /
                               MAX(suspect_seen(&suspect, SEEN_GROUP), (double)count));
    suspect.object = example.object;
    observe(&suspect.seen, SEEN_GROUP, (double)count, NULL);
    observe(&suspect.seen, SEEN_CONTENTS, 0, NULL);
    observe(&suspect.seen, SEEN_NEVER_KEPT, (double)count, example.state->says);
    if (example.state->fix) observe(&suspect.seen, SEEN_FIX_IF_LEAK, 1, example.state->fix);
    shapes_absorb(findings, holding);
    ARRAY_PUSH(&findings->suspects, suspect);
}

static void find_ended_objects(Query *query, const HoldingMap *map, Findings *findings) {
    LeakedObjects leaked = find_never_kept(query), examples = {0};
    Map all = {0}, counts = {0};
    for (size_t i = 0; i < leaked.count; i++) map_put(&all, leaked.items[i].object, 1);
    for (size_t i = 0; i < leaked.count; i++) {
        uint32_t holding = holding_map_get(map, leaked.items[i].object);
        if (holding && !is_inside_another(query->heap, &all, leaked.items[i].object) &&
            map_add(&counts, holding, 1) == 1)
            ARRAY_PUSH(&examples, leaked.items[i]);
    }
    for (size_t i = 0; i < MIN(examples.count, MOST_GROUPS); i++)
        add_group(query, map, findings, examples.items[i],
                  map_get(&counts, holding_map_get(map, examples.items[i].object)));
    free(leaked.items);
    free(examples.items);
    map_destroy(&all);
    map_destroy(&counts);
}

// By loader: how many of its classes another loader defines too.
static Map count_copies(const Heap *heap) {
    Map definitions = {0}, copies = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (ClassIndex i = 0; i < heap->classes.count; i++) {
            const Class *klass = &heap->classes.items[i];
            if (klass->loader == NO_OBJECT || klass->element_type || !is_held_for_good(heap, i)) continue;
            if (map_add(&definitions, map_text_key(klass->name), pass == 0) > 1 && pass == 1)
                map_add(&copies, klass->loader, 1);
        }
    }
    map_destroy(&definitions);
    return copies;
}

static void observe_loaders(Query *query, const HoldingMap *map, Findings *findings, Suspect *suspect,
                            Objects loaders, const Map *copies) {
    const Heap *heap = query->heap;
    uint64_t old = 0, stopped = 0;
    const EndedState *sign = NULL;
    ObjectIndex example = NO_OBJECT;
    for (const ObjectIndex *loader = loaders.items; loader < loaders.items + loaders.count; loader++) {
        if (!is_held_for_good(heap, *loader) ||
            !findings_is_under(findings, holding_map_get(map, *loader), suspect->holding))
            continue;
        const EndedState *state = conditions_find_end(query, *loader, NULL);
        if (!state && !map_has(copies, *loader)) continue;
        if (example == NO_OBJECT || (state && !sign)) example = *loader;
        if (state) sign = state;
        stopped += state != NULL;
        old++;
    }
    if (stopped == 0 && old < LEAST_COPIES) return;
    observe(&suspect->seen, SEEN_LOADERS, (double)old, heap_class(heap, example)->name);
    observe(&suspect->seen, SEEN_STOPPED_LOADERS, (double)stopped, sign ? sign->says : NULL);
    observe(&suspect->seen, SEEN_WHOLE, 1, NULL);
    suspect->seen.of[SEEN_AMOUNT].subject = heap_class(heap, example)->name;
    if (heap_is(heap, suspect->object, CLASSES_LOADER)) suspect->object = example;
}

static void find_old_loaders(Query *query, const HoldingMap *map, Findings *findings) {
    Objects loaders =
        search_instances(query, search_subclasses(query->heap, CLASSES_LOADER, &findings->arena), UINT64_MAX);
    Map copies = count_copies(query->heap);
    ARRAY(uint32_t) whole = {0};
    for (size_t i = 0; i < findings->suspects.count; i++) {
        Suspect *suspect = &findings->suspects.items[i];
        if (suspect->area == AREA_METASPACE) observe_loaders(query, map, findings, suspect, loaders, &copies);
        if (suspect_seen(suspect, SEEN_LOADERS) > 0) ARRAY_PUSH(&whole, suspect->holding);
    }
    for (size_t i = 0; i < whole.count; i++) shapes_absorb(findings, whole.items[i]);
    free(whole.items);
    map_destroy(&copies);
    free(loaders.items);
}

void leaked_objects_find(Query *query, const HoldingMap *map, Findings *findings) {
    find_ended_objects(query, map, findings);
    if (findings_seen(findings, SEEN_UNLOADABLE_CLASSES) > 0) find_old_loaders(query, map, findings);
}
