// Ways up the tree of holders or of dominators.
#pragma once

#include "analyzer/heap/column_cursor.h"
#include "base/long_array.h"

// From an object up. Release the items with pages_free().
typedef LONG_ARRAY(ObjectIndex) Trail;

// The cursor's value for an object of the trail. A list's links often stay in one chunk for long, and are
// then read from it unpacked.
static inline uint64_t trail_get(const Trail *trail, size_t at, ColumnCursor *cursor) {
    enum { LONG_STAY = 128 };
    ObjectIndex object = trail->items[at];
    if (column_cursor_has(cursor, object)) return cursor->values[object % CHUNK_VALUES];
    bool stays = at % LONG_STAY == LONG_STAY - 1 &&
                 trail->items[at + 1 - LONG_STAY] / CHUNK_VALUES == object / CHUNK_VALUES;
    return stays ? column_cursor_get(cursor, object) : column_get(cursor->column, object);
}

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

// Where a value is handed down the tree of holders or dominators and `known` has it for some objects, 0 for
// the others: climbs until `*object` is one of those, and returns its value. Past the top that is NO_OBJECT
// and 0. The trail has the objects that were passed. Threads may share `known` if they would store the same
// values.
static inline uint32_t climb_to_known(const Heap *heap, ColumnId column, _Atomic uint32_t *known,
                                      ObjectIndex *object, Trail *trail) {
    ColumnCursor aboves; // not cleared, since most climbs are short
    aboves.column = &heap->columns[column];
    aboves.end = 0;
    trail->count = 0;
    for (uint64_t at = *object, count = heap->object_count; at < count && trail->count <= count;) {
        uint32_t value = atomic_load_explicit(&known[at], memory_order_relaxed);
        *object = (ObjectIndex)at;
        if (value) return value;
        LONG_ARRAY_PUSH(trail, (ObjectIndex)at);
        at = trail_get(trail, trail->count - 1, &aboves);
        if (at == *object) break;
    }
    *object = NO_OBJECT;
    return 0;
}
