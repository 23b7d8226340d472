// Reads a column of an index. Threads may share one.
//
// A damaged column marks its store and reads as zeros, as does a position past its end.
#pragma once

#include "analyzer/store/packing.h"
#include "analyzer/store/store.h"

#include <stdatomic.h>

typedef struct {
    _Atomic(const uint8_t *) bytes; // NULL until a value is asked for
    uint64_t lowest, mask;
    uint64_t width;
} Chunk;

// What reading changes. The store's lock guards it.
typedef struct {
    sqlite3_blob *blob;
    size_t loaded; // chunks
} ColumnCache;

typedef struct {
    uint64_t count, chunk_count;
    Chunk *chunks;
    ChunkEntry *entries; // their ranges let a search skip chunks unread

    Store *store;
    uint64_t *starts;    // where each chunk begins in the column's stream
    uint64_t *blob_ids;  // the blobs of that stream
    uint64_t *blob_ends; // where they should end in the file, or 0
    ColumnCache *cache;
} Column;

// A column of history that the index lacks is empty, and may be opened again once it is written.
void column_open(Column *column, Store *store, ColumnId id);
void column_close(Column *column);
// Forgets the chunks that are in memory. No thread may be reading the column.
void column_unload(const Column *column);

const uint8_t *column_load(const Column *column, uint64_t chunk);

// One value. Its chunk stays in memory, still packed.
static inline uint64_t column_get(const Column *column, uint64_t position) {
    if (position >= column->count) return 0;
    Chunk *chunk = &column->chunks[position / CHUNK_VALUES];
    const uint8_t *bytes = atomic_load_explicit(&chunk->bytes, memory_order_acquire);
    if (__builtin_expect(!bytes, 0)) bytes = column_load(column, position / CHUNK_VALUES);
    return chunk->lowest + (packed_word(bytes + position % CHUNK_VALUES * chunk->width) & chunk->mask);
}

// Does nothing for a chunk that is not in memory. The position must be within the column.
static inline void column_prefetch(const Column *column, uint64_t position) {
    Chunk *chunk = &column->chunks[position / CHUNK_VALUES];
    const uint8_t *bytes = atomic_load_explicit(&chunk->bytes, memory_order_relaxed);
    if (bytes) __builtin_prefetch(bytes + position % CHUNK_VALUES * chunk->width);
}

// Unpacks a whole chunk and keeps nothing: the way to scan. Returns the number of values.
size_t column_read(const Column *column, uint64_t chunk, uint64_t values[CHUNK_VALUES]);

static inline bool column_may_hold(const Column *column, uint64_t chunk, uint64_t lowest, uint64_t highest) {
    return chunk < column->chunk_count && column->entries[chunk].lowest <= highest &&
           column->entries[chunk].highest >= lowest;
}
