// Ways up the tree of holders or of dominators.
#pragma once

#include "analyzer/heap/heap.h"
#include "base/long_array.h"

// From an object up. Release the items with pages_free().
typedef LONG_ARRAY(ObjectIndex) Trail;

// All the way, with the object itself and the top. `column` is one that heap_above() takes.
static inline void climb_to_top(const Heap *heap, ColumnId column, ObjectIndex object, Trail *trail) {
    for (trail->count = 0; object != NO_OBJECT; object = heap_above(heap, column, object)) {
        if (trail->count == heap->object_count) {
            store_damaged(heap->store, "a chain has no root");
            trail->count = 1;
            return;
        }
        LONG_ARRAY_PUSH(trail, object);
    }
}

// Where a value is handed down the tree and `known` has it for some objects, 0 for the others: climbs until
// `*object` is one of those, and returns its value. Past the top that is NO_OBJECT and 0. The trail has the
// objects that were passed. Threads may share `known` if they would store the same values.
static inline uint32_t climb_to_known(const Heap *heap, ColumnId column, _Atomic uint32_t *known,
                                      ObjectIndex *object, Trail *trail) {
    for (trail->count = 0; *object != NO_OBJECT && trail->count <= heap->object_count;
         *object = heap_above(heap, column, *object)) {
        uint32_t value = atomic_load_explicit(&known[*object], memory_order_relaxed);
        if (value) return value;
        LONG_ARRAY_PUSH(trail, *object);
    }
    return 0;
}
