#include "analyzer/redact/slots.h"

#include "analyzer/heap/collections.h"
#include "analyzer/heap/column_cursor.h"
#include "analyzer/heap/search.h"
#include "analyzer/heap/values.h"
#include "base/bits.h"

#include <assert.h>

static bool is_object_array(const Heap *heap, ObjectIndex object) {
    return object != NO_OBJECT && heap_class(heap, object)->element_type == HPROF_OBJECT;
}

static void mark_ordered(Slots *slots, ObjectIndex array, bool is_nested) {
    const Heap *heap = slots->query->heap;
    bits_add(slots->ordered, array);
    if (!is_nested) return;
    Objects waiting = {0};
    for (ARRAY_PUSH(&waiting, array); waiting.count > 0;) {
        array = waiting.items[--waiting.count];
        Edges edges = collection_array_edges(heap, array);
        for (uint64_t edge = edges.first; edge < edges.end; edge++) {
            ObjectIndex element = heap_target(heap, edge);
            if (!collection_is_level(heap, array, element) || bits_has(slots->ordered, element)) continue;
            bits_add(slots->ordered, element);
            ARRAY_PUSH(&waiting, element);
        }
    }
    free(waiting.items);
}

// Collections are all over the heap, so their references are read in passing.
typedef struct {
    Slots *slots;
    ColumnCursor first_edges, targets, edge_slots;
} Marking;

static void mark_arrays(void *context, ObjectIndex collection) {
    Marking *marking = context;
    Slots *slots = marking->slots;
    const Heap *heap = slots->query->heap;
    CollectionShape shape = collection_shape(heap, heap_class_index(heap, collection));
    ObjectIndex keys = heap_reference(heap, collection, shape.key_array);
    if (!is_object_array(heap, keys)) keys = NO_OBJECT;
    if (shape.has_order && keys != NO_OBJECT) mark_ordered(slots, keys, false);
    uint64_t edge = column_cursor_get(&marking->first_edges, collection);
    uint64_t end = column_cursor_get(&marking->first_edges, (uint64_t)collection + 1);
    for (; edge < MIN(end, marking->targets.column->count); edge++) {
        ObjectIndex array = (ObjectIndex)column_cursor_get(&marking->targets, edge);
        Slot slot = (Slot)column_cursor_get(&marking->edge_slots, edge);
        if (array >= heap->object_count || !is_object_array(heap, array) ||
            collection_role(heap, collection, false, slot, array) != ROLE_PART)
            continue;
        if (shape.has_order) {
            mark_ordered(slots, array, shape.is_nested);
        } else if (shape.has_pairs) {
            bits_add(slots->paired, array);
        } else if (keys != NO_OBJECT &&
                   heap_get(heap, COLUMN_LENGTH, keys) == heap_get(heap, COLUMN_LENGTH, array)) {
            map_put(&slots->keys_of, array, keys);
            map_put(&slots->values_of, keys, array);
        }
    }
}

Slots slots_find(Query *query, const SharedBoxes *boxes) {
    const Heap *heap = query->heap;
    size_t words = bits_words(heap->object_count);
    Slots slots = {.query = query,
                   .boxes = boxes,
                   .ordered = pages_new(words, sizeof(uint64_t)),
                   .paired = pages_new(words, sizeof(uint64_t))};
    bool *is_special = memory_new(heap->classes.count, sizeof *is_special);
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        CollectionShape shape = collection_shape(heap, i);
        is_special[i] = shape.has_order || shape.has_pairs || shape.key_array;
    }
    Marking marking = {&slots, .first_edges.column = &heap->columns[COLUMN_FIRST_EDGE],
                       .targets.column = &heap->columns[COLUMN_TARGET],
                       .edge_slots.column = &heap->columns[COLUMN_SLOT]};
    search_visit_instances(query, is_special, UINT64_MAX, mark_arrays, &marking);
    free(is_special);
    return slots;
}

void slots_destroy(Slots *slots) {
    void *arrays[] = {slots->ordered, slots->paired, slots->units.items, slots->elements.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) pages_free(arrays[i]);
    map_destroy(&slots->keys_of);
    map_destroy(&slots->values_of);
}

// Null where the dump has no such element.
static inline HprofId decode(const Slots *slots, const uint8_t *bytes) {
    HprofId id = bytes ? hprof_id(bytes, query_dump(slots->query)->id_bytes) : 0;
    return id && shared_boxes_have(slots->boxes, id) ? shared_boxes_first(slots->boxes, id) : id;
}

static inline HprofId element_at(const Slots *slots, HprofWindow *window, const HprofItem *array,
                                 uint64_t index) {
    unsigned size = window->file->id_bytes;
    assert(index < array->length);
    return decode(slots, hprof_window_at(window, array->contents + index * size, size));
}

static int compare_units(const void *left_item, const void *right_item) {
    const SlotUnit *left = left_item, *right = right_item;
    return left->first != right->first ? COMPARE(left->first, right->first)
                                       : COMPARE(left->second, right->second);
}

bool slots_rearrange(Slots *slots, HprofWindow *window, const HprofItem *array, ObjectIndex object) {
    if (array->length <= 1 || (object != NO_OBJECT && bits_has(slots->ordered, object))) return false;
    bool is_paired = object != NO_OBJECT && bits_has(slots->paired, object);
    ObjectIndex keys = (ObjectIndex)map_get(&slots->keys_of, object),
                values = (ObjectIndex)map_get(&slots->values_of, object);
    slots->units.count = slots->elements.count = 0;
    for (uint64_t index = 0; index + is_paired < array->length; index += 1 + is_paired) {
        SlotUnit unit = {element_at(slots, window, array, index), 0};
        if (is_paired)
            unit.second = element_at(slots, window, array, index + 1);
        else if (keys != NO_OBJECT)
            unit = (SlotUnit){decode(slots, values_elements(slots->query, keys, index, 1)), unit.first};
        else if (values != NO_OBJECT)
            unit.second = decode(slots, values_elements(slots->query, values, index, 1));
        if (unit.first || unit.second) LONG_ARRAY_PUSH(&slots->units, unit);
    }
    ARRAY_SORT(&slots->units, compare_units);
    for (const SlotUnit *unit = slots->units.items; unit < slots->units.items + slots->units.count; unit++) {
        if (is_paired || keys == NO_OBJECT) LONG_ARRAY_PUSH(&slots->elements, unit->first);
        if (is_paired || keys != NO_OBJECT) LONG_ARRAY_PUSH(&slots->elements, unit->second);
    }
    // A trie's node may have one more child after its pairs.
    if (is_paired && array->length % 2)
        LONG_ARRAY_PUSH(&slots->elements, element_at(slots, window, array, array->length - 1));
    assert(slots->elements.count <= array->length);
    return true;
}
