#include "analyzer/gate/class_sizes.h"

#include "analyzer/heap/search.h"
#include "analyzer/ownership/holdings.h"

bool *class_sizes_choose(const Heap *heap, const char *pattern, Arena *arena, Error *error) {
    bool *is_chosen = search_classes(heap, pattern, arena, error);
    if (is_chosen) search_add_subclasses(heap, is_chosen);
    return is_chosen;
}

bool class_sizes_look_like_interfaces(const Heap *heap, const bool *is_chosen) {
    const Class *classes = heap->classes.items;
    for (const Class *klass = classes; klass < classes + heap->classes.count; klass++)
        if (is_chosen[klass - classes] &&
            (klass->totals.instances || klass->unreachable_instances || klass->fields.count ||
             klass->element_type || (klass->super != NO_CLASS && classes[klass->super].super != NO_CLASS)))
            return false;
    return true;
}

static bool is_weak(uint64_t reachability) {
    return reachability == REACH_WEAK || reachability == REACH_PHANTOM;
}

uint64_t *class_sizes_weakly_held(Query *query, Arena *arena) {
    const Heap *heap = query->heap;
    uint64_t *counts = arena_new(arena, heap->classes.count, sizeof *counts), levels[CHUNK_VALUES];
    const Column *column = &heap->columns[COLUMN_REACHABILITY];
    uint64_t missing = heap->summary.objects[REACH_WEAK] + heap->summary.objects[REACH_PHANTOM];
    for (uint64_t chunk = 0; missing > 0 && chunk < column->chunk_count && !query_is_cancelled(query);
         chunk++) {
        size_t count = column_may_hold(column, chunk, REACH_WEAK, REACH_PHANTOM)
                           ? column_read(column, chunk, levels)
                           : 0;
        for (size_t i = 0; i < count; i++) {
            if (!is_weak(levels[i])) continue;
            counts[heap_class_index(heap, (ObjectIndex)(chunk * CHUNK_VALUES + i))]++;
            missing--;
        }
    }
    return counts;
}

uint64_t class_sizes_instances(const Heap *heap, const bool *is_chosen, const uint64_t *left_out) {
    uint64_t instances = 0;
    for (ClassIndex i = 0; i < heap->classes.count; i++)
        if (is_chosen[i]) instances += heap->classes.items[i].totals.instances - (left_out ? left_out[i] : 0);
    return instances;
}

ObjectIndex class_sizes_most_held(Query *query, const bool *is_chosen, uint64_t *count) {
    Arena arena = {0};
    Holdings holdings = holdings_of_classes(query, is_chosen, &arena);
    ObjectIndex example = NO_OBJECT;
    *count = 0;
    for (const Holding *holding = holdings.items + 1; holding < holdings.items + holdings.count; holding++) {
        if (holding->objects + holding->others <= *count ||
            is_weak(heap_reachability(query->heap, holding->example)))
            continue;
        *count = holding->objects + holding->others;
        example = holding->example;
    }
    arena_destroy(&arena);
    return example;
}
