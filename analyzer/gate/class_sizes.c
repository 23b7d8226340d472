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

bool class_sizes_look_like_interfaces(const Heap *heap, const bool *is_chosen) {
    const Class *classes = heap->classes.items;
    for (const Class *klass = classes; klass < classes + heap->classes.count; klass++)
        if (is_chosen[klass - classes] &&
            (klass->totals.instances || klass->unreachable_instances || klass->fields.count ||
             klass->element_type || (klass->super != NO_CLASS && classes[klass->super].super != NO_CLASS)))
            return false;
    return true;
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
    uint64_t *known, *covered; // objects that are, or are not, at or under a chosen instance
    uint64_t bytes, most_bytes;
    ObjectIndex largest;
} Sum;

static bool has_chosen_dominator(Sum *sum, ObjectIndex object) {
    Heap *heap = sum->heap;
    bool is_covered = false;
    uint64_t steps = 0;
    for (ObjectIndex at = object; !is_covered && steps < heap->object_count &&
                                  (at = heap_above(heap, COLUMN_DOMINATOR, at)) != NO_OBJECT;
         steps++) {
        if (bits_has(sum->known, at)) {
            is_covered = bits_has(sum->covered, at);
            break;
        }
        is_covered = sum->is_chosen[heap_class_index(heap, at)];
    }
    // The same way again, to spare later instances the climb.
    while (steps-- > 0) {
        object = heap_above(heap, COLUMN_DOMINATOR, object);
        bits_add(sum->known, object);
        if (is_covered) bits_add(sum->covered, object);
    }
    return is_covered;
}

static void add_instance(void *context, ObjectIndex instance) {
    Sum *sum = context;
    if (has_chosen_dominator(sum, instance)) return;
    uint64_t retained = heap_get(sum->heap, COLUMN_RETAINED, instance);
    sum->bytes += retained;
    if (retained > sum->most_bytes) sum->largest = instance;
    sum->most_bytes = MAX(sum->most_bytes, retained);
}

uint64_t class_sizes_retained(Heap *heap, const bool *is_chosen, ObjectIndex *largest) {
    Sum sum = {.heap = heap,
               .is_chosen = is_chosen,
               .known = pages_new(bits_words(heap->object_count), sizeof(uint64_t)),
               .covered = pages_new(bits_words(heap->object_count), sizeof(uint64_t)),
               .largest = NO_OBJECT};
    search_visit_instances(heap, is_chosen, UINT64_MAX, add_instance, &sum);
    pages_free(sum.known);
    pages_free(sum.covered);
    *largest = sum.largest;
    return sum.bytes;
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
