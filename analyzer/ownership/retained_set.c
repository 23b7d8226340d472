#include "analyzer/ownership/retained_set.h"

#include "analyzer/heap/column_cursor.h"
#include "analyzer/heap/search.h"
#include "base/bits.h"
#include "base/pages.h"

typedef struct {
    const Heap *heap;
    const bool *is_chosen;     // NULL if the chosen objects are known from the start
    uint64_t *known, *covered; // objects that are, or are not, at or under a chosen instance
    uint64_t bytes, most_bytes;
    ObjectIndex largest;
    ColumnCursor retained;
} Sum;

static bool has_chosen_dominator(Sum *sum, ObjectIndex object) {
    const Heap *heap = sum->heap;
    bool is_covered = false;
    uint64_t steps = 0;
    for (ObjectIndex at = object; !is_covered && steps < heap->object_count &&
                                  (at = heap_above(heap, COLUMN_DOMINATOR, at)) != NO_OBJECT;
         steps++) {
        if (bits_has(sum->known, at)) {
            is_covered = bits_has(sum->covered, at);
            break;
        }
        is_covered = sum->is_chosen && sum->is_chosen[heap_class_index(heap, at)];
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
    uint64_t retained = column_cursor_get(&sum->retained, instance);
    sum->bytes += retained;
    if (retained > sum->most_bytes) sum->largest = instance;
    sum->most_bytes = MAX(sum->most_bytes, retained);
}

static Sum sum_create(const Heap *heap, const bool *is_chosen) {
    return (Sum){.heap = heap,
                 .is_chosen = is_chosen,
                 .known = pages_new(bits_words(heap->object_count), sizeof(uint64_t)),
                 .covered = pages_new(bits_words(heap->object_count), sizeof(uint64_t)),
                 .largest = NO_OBJECT,
                 .retained.column = &heap->columns[COLUMN_RETAINED]};
}

static void sum_destroy(Sum *sum) {
    pages_free(sum->known);
    pages_free(sum->covered);
}

uint64_t retained_set_of_objects(const Heap *heap, Objects objects) {
    if (objects.count == 1) return heap_get(heap, COLUMN_RETAINED, objects.items[0]);
    Sum sum = sum_create(heap, NULL);
    for (size_t i = 0; i < objects.count; i++) {
        bits_add(sum.known, objects.items[i]);
        bits_add(sum.covered, objects.items[i]);
    }
    for (size_t i = 0; i < objects.count; i++)
        if (!has_chosen_dominator(&sum, objects.items[i]))
            sum.bytes += heap_get(heap, COLUMN_RETAINED, objects.items[i]);
    sum_destroy(&sum);
    return sum.bytes;
}

uint64_t retained_set_of_classes(Query *query, const bool *is_chosen, ObjectIndex *largest) {
    const Heap *heap = query->heap;
    size_t with_instances = 0;
    uint64_t recorded = 0;
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        if (!is_chosen[i] || heap->classes.items[i].totals.instances == 0) continue;
        with_instances++;
        recorded = heap->classes.items[i].totals.retained;
    }
    if (with_instances <= 1 && !largest) return recorded;
    Sum sum = sum_create(heap, is_chosen);
    search_visit_instances(query, is_chosen, UINT64_MAX, add_instance, &sum);
    sum_destroy(&sum);
    if (largest) *largest = sum.largest;
    return sum.bytes;
}
