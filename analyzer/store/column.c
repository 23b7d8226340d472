#include "analyzer/store/column.h"

#include "base/memory.h"
#include "base/pages.h"
#include "base/wide.h"

#include <xxhash.h>

static bool read_directory(Column *column, uint64_t count, const uint8_t *directory, size_t size) {
    uint64_t chunk_count = count / CHUNK_VALUES + (count % CHUNK_VALUES != 0);
    if (chunk_count > size / sizeof(ChunkEntry)) return false;
    size_t entry_bytes = chunk_count * sizeof(ChunkEntry);
    column->entries = memory_new(chunk_count, sizeof *column->entries);
    column->chunks = memory_new(chunk_count, sizeof *column->chunks);
    column->starts = memory_new(chunk_count + 1, sizeof *column->starts);
    column->blob_ids = memory_new(size - entry_bytes, 1);
    if (size) {
        memcpy(column->entries, directory, entry_bytes);
        memcpy(column->blob_ids, directory + entry_bytes, size - entry_bytes);
    }
    for (uint64_t i = 0; i < chunk_count; i++) {
        Chunk *chunk = &column->chunks[i];
        chunk->lowest = column->entries[i].lowest;
        chunk->width = chunk_width(&column->entries[i]);
        chunk->mask = chunk->width ? UINT64_MAX >> (64 - 8 * chunk->width) : 0;
        column->starts[i + 1] =
            column->starts[i] + chunk->width * MIN(CHUNK_VALUES, count - i * CHUNK_VALUES);
    }
    if (column->starts[chunk_count] > (size - entry_bytes) / sizeof(uint64_t) * BLOB_BYTES) return false;
    column->count = count;
    column->chunk_count = chunk_count;
    return true;
}

void column_open(Column *column, Store *store, ColumnId id) {
    *column = (Column){.store = store, .cache = memory_new(1, sizeof(ColumnCache))};
    sqlite3_stmt *row =
        store_select(store, "SELECT count, checksum, directory FROM columns NOT INDEXED WHERE name = ?");
    if (row) sqlite3_bind_text(row, 1, COLUMN_NAMES[id], -1, SQLITE_STATIC);
    bool is_present = false, is_sound = false;
    while (store_next(store, row)) {
        if (is_present) continue;
        is_present = true;
        const uint8_t *directory = sqlite3_column_blob(row, 2);
        size_t size = (size_t)sqlite3_column_bytes(row, 2);
        is_sound = XXH3_64bits_withSeed(directory, size, store_number(row, 0)) == store_number(row, 1) &&
                   read_directory(column, store_number(row, 0), directory, size);
    }
    if (!is_sound && (is_present || id < COLUMN_SITE)) store_damaged(store, "a column's directory is wrong");
}

void column_unload(const Column *column) {
    for (uint64_t i = 0; i < column->chunk_count; i++) atomic_store(&column->chunks[i].bytes, NULL);
    sqlite3_blob_close(column->cache->blob);
    column->cache->blob = NULL;
    column->cache->used = 0;
}

void column_close(Column *column) {
    if (!column->store) return;
    store_lock(column->store);
    sqlite3_blob_close(column->cache->blob);
    store_unlock(column->store);
    pages_free(column->cache->bytes);
    free(column->cache);
    free(column->chunks);
    free(column->entries);
    free(column->starts);
    free(column->blob_ids);
    *column = (Column){0};
}

static bool read_stream(const Column *column, uint64_t start, uint8_t *out, size_t size) {
    int status = SQLITE_OK;
    store_lock(column->store);
    for (size_t done = 0, part; done < size && status == SQLITE_OK; done += part) {
        sqlite3_int64 id = (sqlite3_int64)column->blob_ids[(start + done) / BLOB_BYTES];
        size_t within = (start + done) % BLOB_BYTES;
        part = MIN(size - done, BLOB_BYTES - within);
        status = column->cache->blob ? sqlite3_blob_reopen(column->cache->blob, id)
                                     : sqlite3_blob_open(store_database(column->store), "main", "blobs",
                                                         "bytes", id, 0, &column->cache->blob);
        if (status == SQLITE_OK)
            status = sqlite3_blob_read(column->cache->blob, out + done, (int)part, (int)within);
    }
    bool is_read = store_accept(column->store, status);
    store_unlock(column->store);
    return is_read;
}

static void fetch(const Column *column, uint64_t chunk, uint8_t *out) {
    size_t size = column->starts[chunk + 1] - column->starts[chunk];
    if (read_stream(column, column->starts[chunk], out, size) &&
        XXH3_64bits(out, size) == column->entries[chunk].checksum)
        return;
    store_damaged(column->store, "a checksum is wrong");
    memset(out, 0, size);
}

const uint8_t *column_load(const Column *column, uint64_t chunk) {
    store_lock(column->store);
    const uint8_t *bytes = atomic_load(&column->chunks[chunk].bytes);
    if (!bytes) {
        // Each chunk has slack of its own, so reading its last value never touches a chunk being loaded.
        if (!column->cache->bytes)
            column->cache->bytes = pages_new_growing(
                column->starts[column->chunk_count] + column->chunk_count * PACKING_SLACK, 1);
        uint8_t *place = column->cache->bytes + column->cache->used;
        column->cache->used += column->starts[chunk + 1] - column->starts[chunk] + PACKING_SLACK;
        fetch(column, chunk, place);
        atomic_store(&column->chunks[chunk].bytes, bytes = place);
    }
    store_unlock(column->store);
    return bytes;
}

__attribute__((always_inline)) static inline void unpack_as(uint64_t *restrict values,
                                                            const uint8_t *restrict bytes, size_t count,
                                                            uint64_t lowest, size_t width) {
    for (size_t i = 0; i < count; i++) {
        uint64_t distance = 0;
        memcpy(&distance, bytes + i * width, width);
        values[i] = lowest + distance;
    }
}

WIDE static void unpack(uint64_t *restrict values, const uint8_t *restrict bytes, size_t count,
                        const Chunk *chunk) {
    uint64_t lowest = chunk->lowest, mask = chunk->mask, width = chunk->width;
    switch (width) {
    case 0: unpack_as(values, bytes, count, lowest, 0); break;
    case 1: unpack_as(values, bytes, count, lowest, 1); break;
    case 2: unpack_as(values, bytes, count, lowest, 2); break;
    case 4: unpack_as(values, bytes, count, lowest, 4); break;
    default:
        for (size_t i = 0; i < count; i++) values[i] = lowest + (packed_word(bytes + i * width) & mask);
    }
}

size_t column_read(const Column *column, uint64_t chunk, uint64_t values[CHUNK_VALUES]) {
    if (chunk >= column->chunk_count) {
        memset(values, 0, CHUNK_VALUES * sizeof *values);
        return 0;
    }
    uint8_t packed[CHUNK_VALUES * sizeof(uint64_t) + PACKING_SLACK];
    const uint8_t *bytes = atomic_load(&column->chunks[chunk].bytes);
    if (!bytes) fetch(column, chunk, packed);
    size_t count = MIN(CHUNK_VALUES, column->count - chunk * CHUNK_VALUES);
    unpack(values, bytes ? bytes : packed, count, &column->chunks[chunk]);
    return count;
}
