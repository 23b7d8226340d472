#include "analyzer/store/column_writer.h"

#include "analyzer/store/packing.h"
#include "base/memory.h"
#include "base/turns.h"
#include "base/wide.h"

#include <xxhash.h>

struct ColumnWriter {
    Store *store;
    ColumnId id;
    sqlite3_stmt *insert;
    Turns turns;
    uint64_t count;
    ARRAY(ChunkEntry) chunks;
    ARRAY(uint64_t) blob_ids;
    size_t staged, packed;
    uint64_t values[CHUNK_VALUES];
    uint8_t bytes[BLOB_BYTES + CHUNK_VALUES * sizeof(uint64_t) + PACKING_SLACK];
};

ColumnWriter *column_writer_create(Store *store, ColumnId id) {
    ColumnWriter *writer = memory_new(1, sizeof *writer);
    writer->store = store;
    writer->id = id;
    writer->insert = store_prepare(store, "INSERT INTO blobs(bytes) VALUES (?)");
    return writer;
}

static void write_blob(ColumnWriter *writer, size_t size) {
    store_lock(writer->store);
    if (writer->insert) sqlite3_bind_blob(writer->insert, 1, writer->bytes, (int)size, SQLITE_STATIC);
    store_run(writer->store, writer->insert, "");
    uint64_t id = (uint64_t)sqlite3_last_insert_rowid(store_database(writer->store));
    store_unlock(writer->store);
    ARRAY_PUSH(&writer->blob_ids, id);
    writer->packed -= size;
    memmove(writer->bytes, writer->bytes + size, writer->packed);
}

WIDE static ChunkEntry find_range(const uint64_t *values, size_t count) {
    uint64_t lowest = UINT64_MAX, highest = 0;
    for (size_t i = 0; i < count; i++) {
        lowest = MIN(lowest, values[i]);
        highest = MAX(highest, values[i]);
    }
    return (ChunkEntry){.lowest = lowest, .highest = highest};
}

// Narrowing casts become vector code, which a copy of some of a value's bytes does not.
#define PACK_AS(Type, out, values, count, lowest)                                                            \
    for (size_t i = 0; i < (count); i++)                                                                     \
    memcpy((out) + i * sizeof(Type), &(Type){(Type)((values)[i] - (lowest))}, sizeof(Type))

WIDE static void pack(uint8_t *restrict out, const uint64_t *restrict values, size_t count, uint64_t lowest,
                      size_t width) {
    uint8_t quads[CHUNK_VALUES * 4];
    switch (width) {
    case 0: break;
    case 1: PACK_AS(uint8_t, out, values, count, lowest); break;
    case 2: PACK_AS(uint16_t, out, values, count, lowest); break;
    case 3:
        PACK_AS(uint32_t, quads, values, count, lowest);
        for (size_t i = 0; i < count; i++)
            for (size_t byte = 0; byte < 3; byte++) out[3 * i + byte] = quads[4 * i + byte];
        break;
    case 4: PACK_AS(uint32_t, out, values, count, lowest); break;
    default:
        for (size_t i = 0; i < count; i++)
            memcpy(out + i * width, &(uint64_t){values[i] - lowest}, sizeof(uint64_t));
    }
}

static void pack_chunk(ColumnWriter *writer) {
    ChunkEntry entry = find_range(writer->values, writer->staged);
    uint8_t *out = writer->bytes + writer->packed;
    size_t size = writer->staged * chunk_width(&entry);
    pack(out, writer->values, writer->staged, entry.lowest, chunk_width(&entry));
    entry.checksum = XXH3_64bits(out, size);
    ARRAY_PUSH(&writer->chunks, entry);
    writer->staged = 0;
    writer->packed += size;
    if (writer->packed >= BLOB_BYTES) write_blob(writer, BLOB_BYTES);
}

WIDE static void widen(uint64_t *restrict out, const void *restrict values, size_t value_bytes,
                       size_t count) {
    if (value_bytes == 1)
        for (size_t i = 0; i < count; i++) out[i] = ((const uint8_t *)values)[i];
    else if (value_bytes == 4)
        for (size_t i = 0; i < count; i++) out[i] = ((const uint32_t *)values)[i];
    else
        memcpy(out, values, count * sizeof *out);
}

void column_writer_append(ColumnWriter *writer, const void *values, size_t value_bytes, size_t count) {
    writer->count += count;
    for (size_t done = 0; done < count;) {
        size_t part = MIN(count - done, CHUNK_VALUES - writer->staged);
        widen(writer->values + writer->staged, (const char *)values + done * value_bytes, value_bytes, part);
        done += part;
        if ((writer->staged += part) == CHUNK_VALUES) pack_chunk(writer);
    }
}

void column_writer_append_in_turn(ColumnWriter *writer, size_t turn, const void *values, size_t value_bytes,
                                  size_t count) {
    turns_wait(&writer->turns, turn);
    column_writer_append(writer, values, value_bytes, count);
    turns_pass(&writer->turns);
}

static void write_directory(ColumnWriter *writer) {
    size_t chunk_bytes = writer->chunks.count * sizeof(ChunkEntry);
    size_t id_bytes = writer->blob_ids.count * sizeof(uint64_t);
    uint8_t *directory = memory_new(chunk_bytes + id_bytes, 1);
    if (chunk_bytes) memcpy(directory, writer->chunks.items, chunk_bytes);
    if (id_bytes) memcpy(directory + chunk_bytes, writer->blob_ids.items, id_bytes);
    sqlite3_stmt *insert = store_prepare(
        writer->store, "INSERT INTO columns(name, count, checksum, directory) VALUES (?, ?, ?, ?)");
    if (insert) sqlite3_bind_blob(insert, 4, directory, (int)(chunk_bytes + id_bytes), SQLITE_STATIC);
    store_run(writer->store, insert, "tll", COLUMN_NAMES[writer->id], writer->count,
              XXH3_64bits_withSeed(directory, chunk_bytes + id_bytes, writer->count));
    sqlite3_finalize(insert);
    free(directory);
}

void column_writer_finish(ColumnWriter *writer) {
    if (writer->staged) pack_chunk(writer);
    if (writer->packed) write_blob(writer, writer->packed);
    store_lock(writer->store);
    write_directory(writer);
    sqlite3_finalize(writer->insert);
    store_unlock(writer->store);
    free(writer->chunks.items);
    free(writer->blob_ids.items);
    free(writer);
}

void column_write(Store *store, ColumnId id, const void *values, size_t value_bytes, size_t count) {
    ColumnWriter *writer = column_writer_create(store, id);
    column_writer_append(writer, values, value_bytes, count);
    column_writer_finish(writer);
}
