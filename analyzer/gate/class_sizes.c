#include "analyzer/gate/class_sizes.h"

#include "analyzer/heap/holdings.h"
#include "analyzer/heap/search.h"
#include "base/bits.h"
#include "base/pages.h"

bool *class_sizes_choose(Heap *heap, const char *pattern, Arena *arena, Error *error) {
    bool *is_chosen = search_classes(heap, pattern, arena, error);
    if (is_chosen) search_add_subclasses(heap, is_chosen);
    return is_chosen;
}

uint64_t class_sizes_instances(const Heap *heap, const bool *is_chosen) {
    uint64_t instances = 0;
    for (ClassIndex i = 0; i < heap->classes.count; i++)
        if (is_chosen[i]) instances += heap->classes.items[i].totals.instances;
    return instances;
}

typedef struct {
    Heap *heap;
    const bool *is_chosen;
    uint64_t *known, *covered; // objects that a chosen instance does or does not dominate
    Objects path;
} Climb;

static bool has_chosen_dominator(Climb *climb, ObjectIndex object) {
    Heap *heap = climb->heap;
    bool is_covered = false;
    climb->path.count = 0;
    while (!is_covered && climb->path.count < heap->object_count &&
           (object = heap_above(heap, COLUMN_DOMINATOR, object)) != NO_OBJECT) {
        if (bits_has(climb->known, object)) {
            is_covered = bits_has(climb->covered, object);
            break;
        }
        is_covered = climb->is_chosen[heap_class_index(heap, object)];
        ARRAY_PUSH(&climb->path, object);
    }
    for (size_t i = 0; i < climb->path.count; i++) {
        bits_add(climb->known, climb->path.items[i]);
        if (is_covered) bits_add(climb->covered, climb->path.items[i]);
    }
    return is_covered;
}

uint64_t class_sizes_retained(Heap *heap, const bool *is_chosen, ObjectIndex *largest) {
    Climb climb = {.heap = heap,
                   .is_chosen = is_chosen,
                   .known = pages_new(bits_words(heap->object_count), sizeof(uint64_t)),
                   .covered = pages_new(bits_words(heap->object_count), sizeof(uint64_t))};
    Objects instances = search_instances(heap, is_chosen, UINT64_MAX);
    uint64_t sum = 0, most = 0;
    *largest = NO_OBJECT;
    for (size_t i = 0; i < instances.count; i++) {
        if (has_chosen_dominator(&climb, instances.items[i])) continue;
        uint64_t retained = heap_get(heap, COLUMN_RETAINED, instances.items[i]);
        sum += retained;
        if (retained > most) *largest = instances.items[i];
        most = MAX(most, retained);
    }
    free(instances.items);
    free(climb.path.items);
    pages_free(climb.known);
    pages_free(climb.covered);
    return sum;
}

ObjectIndex class_sizes_most_held(Heap *heap, const bool *is_chosen, uint64_t *count) {
    Arena arena = {0};
    Holdings holdings = holdings_of_classes(heap, is_chosen, &arena);
    ObjectIndex example = NO_OBJECT;
    *count = 0;
    for (const Holding *holding = holdings.items + 1; holding < holdings.items + holdings.count; holding++) {
        if (holding->objects + holding->strays <= *count) continue;
        *count = holding->objects + holding->strays;
        example = holding->example;
    }
    arena_destroy(&arena);
    return example;
}
