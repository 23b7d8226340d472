#include "analyzer/store/column.h"

#include "base/memory.h"
#include "base/wide.h"

#include <unistd.h>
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
    size_t blob_count = (size - entry_bytes) / sizeof(uint64_t);
    if (column->starts[chunk_count] > blob_count * BLOB_BYTES) return false;
    BlobPages pages = store_blob_pages(column->store);
    column->blob_ends = memory_new(blob_count, sizeof *column->blob_ends);
    for (size_t i = 0; i < blob_count; i++) column->blob_ends[i] = blob_pages_end(pages, column->blob_ids[i]);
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
    chunk_memory_give_back(store_chunk_memory(column->store), column->cache->loaded);
    column->cache->loaded = 0;
}

void column_close(Column *column) {
    if (!column->store) return;
    store_lock(column->store);
    column_unload(column);
    store_unlock(column->store);
    free(column->cache);
    free(column->chunks);
    free(column->entries);
    free(column->starts);
    free(column->blob_ids);
    free(column->blob_ends);
    *column = (Column){0};
}

static bool read_from_file(const Column *column, uint64_t start, uint8_t *out, size_t size) {
    for (size_t done = 0, part; done < size; done += part) {
        uint64_t end = column->blob_ends[(start + done) / BLOB_BYTES];
        size_t within = (start + done) % BLOB_BYTES,
               left = MIN(BLOB_BYTES - within, column->starts[column->chunk_count] - (start + done));
        part = MIN(size - done, left);
        if (!end ||
            pread(store_descriptor(column->store), out + done, part, (off_t)(end - left)) != (ssize_t)part)
            return false;
    }
    return true;
}

static bool read_from_database(const Column *column, uint64_t start, uint8_t *out, size_t size) {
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
    uint64_t start = column->starts[chunk], checksum = column->entries[chunk].checksum;
    size_t size = column->starts[chunk + 1] - start;
    if ((read_from_file(column, start, out, size) && XXH3_64bits(out, size) == checksum) ||
        (read_from_database(column, start, out, size) && XXH3_64bits(out, size) == checksum))
        return;
    store_damaged(column->store, "a checksum is wrong");
    memset(out, 0, size);
}

const uint8_t *column_load(const Column *column, uint64_t chunk) {
    const uint8_t *bytes = atomic_load(&column->chunks[chunk].bytes);
    if (bytes) return bytes;
    uint8_t packed[CHUNK_VALUES * sizeof(uint64_t)];
    fetch(column, chunk, packed);
    store_lock(column->store);
    if (!(bytes = atomic_load(&column->chunks[chunk].bytes))) {
        // Each chunk has slack of its own, so reading its last value never touches a chunk being loaded.
        size_t size = column->starts[chunk + 1] - column->starts[chunk];
        bytes =
            memcpy(chunk_memory_take(store_chunk_memory(column->store), size + PACKING_SLACK), packed, size);
        column->cache->loaded++;
        atomic_store(&column->chunks[chunk].bytes, bytes);
    }
    store_unlock(column->store);
    return bytes;
}

// Loads of a whole type become vector code, which a copy into some of a value's bytes does not.
#define UNPACK_AS(Type, values, bytes, count, lowest)                                                        \
    for (size_t i = 0; i < (count); i++)                                                                     \
    (values)[i] = (lowest) + *(const Type *)memcpy(&(Type){0}, (bytes) + i * sizeof(Type), sizeof(Type))

WIDE static void unpack(uint64_t *restrict values, const uint8_t *restrict bytes, size_t count,
                        const Chunk *chunk) {
    uint64_t lowest = chunk->lowest, mask = chunk->mask, width = chunk->width;
    switch (width) {
    case 0:
        for (size_t i = 0; i < count; i++) values[i] = lowest;
        break;
    case 1: UNPACK_AS(uint8_t, values, bytes, count, lowest); break;
    case 2: UNPACK_AS(uint16_t, values, bytes, count, lowest); break;
    case 3:
        for (size_t i = 0; i < count; i++)
            values[i] = lowest + (uint32_t)(bytes[3 * i] | bytes[3 * i + 1] << 8 | bytes[3 * i + 2] << 16);
        break;
    case 4: UNPACK_AS(uint32_t, values, bytes, count, lowest); break;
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
