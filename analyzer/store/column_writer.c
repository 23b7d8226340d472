#include "analyzer/store/column_writer.h"

#include "analyzer/store/packing.h"
#include "base/memory.h"
#include "base/turns.h"
#include "base/wide.h"
#include "base/workers.h"

#include <xxhash.h>

enum { TASK_VALUES = 16 * CHUNK_VALUES };

struct ColumnWriter {
    Store *store;
    ColumnId id;
    sqlite3_stmt *insert;
    Turns counting, appending;
    uint64_t count;
    ARRAY(ChunkEntry) chunks;
    ARRAY(uint64_t) blob_ids;
    size_t staged, filled;
    uint64_t values[CHUNK_VALUES];
    uint8_t blob[BLOB_BYTES];
};

ColumnWriter *column_writer_create(Store *store, ColumnId id) {
    ColumnWriter *writer = memory_new(1, sizeof *writer);
    writer->store = store;
    writer->id = id;
    writer->insert = store_prepare(store, "INSERT INTO blobs(bytes) VALUES (?)");
    return writer;
}

static void write_blob(ColumnWriter *writer) {
    store_lock(writer->store);
    if (writer->insert)
        sqlite3_bind_blob(writer->insert, 1, writer->blob, (int)writer->filled, SQLITE_STATIC);
    store_run(writer->store, writer->insert, "");
    uint64_t id = (uint64_t)sqlite3_last_insert_rowid(store_database(writer->store));
    store_unlock(writer->store);
    ARRAY_PUSH(&writer->blob_ids, id);
    writer->filled = 0;
}

// Comparisons of 64 bits are slow in vector code, so values that share their high half are compared by their
// low one.
WIDE static ChunkEntry find_range(const uint64_t *values, size_t count) {
    uint32_t least = UINT32_MAX, most = 0;
    uint64_t varying = 0, high = values[0] >> 32 << 32;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, (uint32_t)values[i]);
        most = MAX(most, (uint32_t)values[i]);
        varying |= values[i] ^ high;
    }
    if (varying >> 32 == 0) return (ChunkEntry){.lowest = high | least, .highest = high | most};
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

// Chunks that were packed apart from the writer.
typedef struct {
    ARRAY(ChunkEntry) entries;
    uint8_t *bytes;
    size_t size;
} Packed;

static Packed packed_create(size_t most_values) {
    return (Packed){.bytes = memory_resize(NULL, most_values * sizeof(uint64_t) + PACKING_SLACK, 1)};
}

static void packed_add(Packed *packed, const uint64_t *values, size_t count) {
    ChunkEntry entry = find_range(values, count);
    uint8_t *out = packed->bytes + packed->size;
    size_t size = count * chunk_width(&entry);
    pack(out, values, count, entry.lowest, chunk_width(&entry));
    entry.checksum = XXH3_64bits(out, size);
    ARRAY_PUSH(&packed->entries, entry);
    packed->size += size;
}

// Frees the chunks.
static void append_packed(ColumnWriter *writer, Packed packed) {
    for (size_t i = 0; i < packed.entries.count; i++) ARRAY_PUSH(&writer->chunks, packed.entries.items[i]);
    for (size_t done = 0, part; done < packed.size; done += part) {
        part = MIN(packed.size - done, BLOB_BYTES - writer->filled);
        memcpy(writer->blob + writer->filled, packed.bytes + done, part);
        if ((writer->filled += part) == BLOB_BYTES) write_blob(writer);
    }
    free(packed.entries.items);
    free(packed.bytes);
}

static void append_staged(ColumnWriter *writer) {
    Packed packed = packed_create(writer->staged);
    packed_add(&packed, writer->values, writer->staged);
    append_packed(writer, packed);
    writer->staged = 0;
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

static void stage(ColumnWriter *writer, const char *values, size_t value_bytes, size_t count) {
    for (size_t done = 0; done < count;) {
        size_t part = MIN(count - done, CHUNK_VALUES - writer->staged);
        widen(writer->values + writer->staged, values + done * value_bytes, value_bytes, part);
        done += part;
        if ((writer->staged += part) == CHUNK_VALUES) append_staged(writer);
    }
}

void column_writer_append(ColumnWriter *writer, const void *values, size_t value_bytes, size_t count) {
    writer->count += count;
    stage(writer, values, value_bytes, count);
}

void column_writer_append_in_turn(ColumnWriter *writer, size_t turn, const void *values, size_t value_bytes,
                                  size_t count) {
    turns_wait(&writer->counting, turn);
    size_t head = MIN(count, -writer->count % CHUNK_VALUES), done = head;
    writer->count += count;
    turns_pass(&writer->counting);

    Packed packed = packed_create(count);
    for (uint64_t wide[CHUNK_VALUES]; count - done >= CHUNK_VALUES; done += CHUNK_VALUES) {
        const void *chunk = (const char *)values + done * value_bytes;
        if (value_bytes < sizeof *wide) widen(wide, chunk, value_bytes, CHUNK_VALUES);
        packed_add(&packed, value_bytes < sizeof *wide ? wide : chunk, CHUNK_VALUES);
    }
    turns_wait(&writer->appending, turn);
    stage(writer, values, value_bytes, head);
    append_packed(writer, packed);
    stage(writer, (const char *)values + done * value_bytes, value_bytes, count - done);
    turns_pass(&writer->appending);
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
    if (writer->staged) append_staged(writer);
    if (writer->filled) write_blob(writer);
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

typedef struct {
    ColumnWriter *writer;
    ColumnSource *source;
    void *context;
} Computation;

static void compute_slice(void *context, size_t task, unsigned worker) {
    (void)worker;
    const Computation *computation = context;
    ColumnWriter *writer = computation->writer;
    Packed packed = packed_create(TASK_VALUES);
    uint64_t values[CHUNK_VALUES], end = MIN((task + 1) * TASK_VALUES, writer->count);
    for (uint64_t first = task * TASK_VALUES; first < end; first += CHUNK_VALUES) {
        size_t count = MIN(CHUNK_VALUES, end - first);
        computation->source(computation->context, first, count, values);
        packed_add(&packed, values, count);
    }
    turns_wait(&writer->appending, task);
    append_packed(writer, packed);
    turns_pass(&writer->appending);
}

void column_write_computed(Store *store, ColumnId id, uint64_t count, unsigned threads, ColumnSource *source,
                           void *context) {
    Computation computation = {column_writer_create(store, id), source, context};
    computation.writer->count = count;
    workers_run(threads, (count + TASK_VALUES - 1) / TASK_VALUES, compute_slice, &computation);
    column_writer_finish(computation.writer);
}
