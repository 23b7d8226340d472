#include "analyzer/heap/collection_parts.h"

#include "base/text.h"

Edges collection_array_edges(const Heap *heap, ObjectIndex array) {
    Edges edges = heap_edges(heap, array);
    while (edges.first < edges.end && heap_slot(heap, edges.first) < SLOT_FIRST) edges.first++;
    return edges;
}

bool collection_is_level(const Heap *heap, ObjectIndex array, ObjectIndex element) {
    const Class *klass = heap_class(heap, array);
    return heap_class(heap, element) == klass || text_ends_with(klass->name, "[][]");
}
