// Reads values of a column whose positions mostly ascend. Unlike heap_get(), it keeps only the chunk that it
// is in, so a pass over the heap does not leave the column in memory.
#pragma once

#include "analyzer/heap/heap.h"

// `{.column = &heap->columns[id]}` is a new one.
typedef struct {
    const Column *column;
    uint64_t end; // of the chunk in `values`
    uint64_t values[CHUNK_VALUES];
} ColumnCursor;

static inline bool column_cursor_has(const ColumnCursor *cursor, uint64_t position) {
    return cursor->end - position - 1 < CHUNK_VALUES;
}

static inline uint64_t column_cursor_get(ColumnCursor *cursor, uint64_t position) {
    if (position >= cursor->column->count) return 0;
    if (!column_cursor_has(cursor, position)) {
        column_read(cursor->column, position / CHUNK_VALUES, cursor->values);
        cursor->end = (position / CHUNK_VALUES + 1) * CHUNK_VALUES;
    }
    return cursor->values[position % CHUNK_VALUES];
}
