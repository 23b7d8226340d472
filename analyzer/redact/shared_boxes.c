#include "analyzer/redact/shared_boxes.h"

#include "analyzer/heap/collections.h"

#include <assert.h>

static void add_box(SharedBoxes *boxes, ObjectIndex cache, ObjectIndex box) {
    const Heap *heap = boxes->heap;
    HprofId address = heap_get(heap, COLUMN_ADDRESS, box);
    if (!heap_is(heap, box, CLASSES_BOX) || map_has(&boxes->group_of, address)) return;
    ClassIndex klass = heap_class_index(heap, box);
    size_t place = 0;
    while (place < boxes->groups.count && boxes->groups.items[place].klass != klass) place++;
    if (place == boxes->groups.count) ARRAY_PUSH(&boxes->groups, (BoxGroup){.klass = klass});
    BoxGroup *group = &boxes->groups.items[place];
    ARRAY_PUSH(&group->addresses, address);
    group->used += heap_above(heap, COLUMN_DOMINATOR, box) != cache;
    map_put(&boxes->group_of, address, place);
    bits_add(boxes->filter, address / 8 % BOX_FILTER_BITS);
}

// The static has one box, or an array of them.
static void add_static(SharedBoxes *boxes, const FieldHandle *field) {
    const Heap *heap = boxes->heap;
    ObjectIndex held = heap_follow(heap, field->declarer, field);
    if (held == NO_OBJECT) return;
    if (!heap_class(heap, held)->element_type) {
        add_box(boxes, field->declarer, held);
        return;
    }
    map_put(&boxes->caches, heap_get(heap, COLUMN_ADDRESS, held), 1);
    Edges edges = collection_array_edges(heap, held);
    for (uint64_t edge = edges.first; edge < edges.end; edge++) add_box(boxes, held, heap_target(heap, edge));
}

SharedBoxes shared_boxes_find(const Heap *heap) {
    SharedBoxes boxes = {.heap = heap};
    const Binding *binding = &heap->binding;
    for (ClassIndex klass = binding_declarer(binding, FIELD_SHARED_BOXES); klass != NO_CLASS;
         klass = binding_next_declarer(binding, FIELD_SHARED_BOXES, klass)) {
        const Traits *traits = binding->of_class[klass].traits;
        for (const BoundField *field = traits->fields; field < traits->fields + traits->field_count; field++)
            if (field->set == FIELD_SHARED_BOXES && field->handle.is_static)
                add_static(&boxes, &field->handle);
    }
    return boxes;
}

void shared_boxes_destroy(SharedBoxes *boxes) {
    for (size_t i = 0; i < boxes->groups.count; i++) free(boxes->groups.items[i].addresses.items);
    free(boxes->groups.items);
    map_destroy(&boxes->group_of);
    map_destroy(&boxes->caches);
}

static BoxGroup *group_of(const SharedBoxes *boxes, HprofId box) {
    assert(shared_boxes_have(boxes, box));
    return &boxes->groups.items[map_get(&boxes->group_of, box)];
}

HprofId shared_boxes_first(const SharedBoxes *boxes, HprofId box) {
    return group_of(boxes, box)->addresses.items[0];
}

HprofId shared_boxes_next(SharedBoxes *boxes, HprofId source, HprofId box) {
    BoxGroup *group = group_of(boxes, box);
    // Until each box has had its turn, garbage takes none, since it does not count for dominators.
    ObjectIndex object = source && group->turns < group->used ? heap_find(boxes->heap, source) : NO_OBJECT;
    bool takes_turn =
        group->used > 0 && (object == NO_OBJECT || heap_reachability(boxes->heap, object) == REACH_STRONG);
    return group->addresses.items[takes_turn ? group->turns++ % group->used : 0];
}
