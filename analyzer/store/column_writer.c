#include "analyzer/store/column_writer.h"

#include "analyzer/store/packing.h"
#include "base/memory.h"
#include "base/turns.h"
#include "base/wide.h"
#include "base/workers.h"

#include <xxhash.h>

enum {
    TASK_VALUES = 16 * CHUNK_VALUES,
    MOST_CHUNK_BYTES = CHUNK_VALUES * 8,
    // While another thread has the store, this much may wait to be written.
    MOST_WAITING_BYTES = 4 * BLOB_BYTES,
};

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
    uint8_t waiting[MOST_WAITING_BYTES + MOST_CHUNK_BYTES + PACKING_SLACK];
};

ColumnWriter *column_writer_create(Store *store, ColumnId id) {
    ColumnWriter *writer = memset(memory_resize(NULL, 1, sizeof *writer), 0, offsetof(ColumnWriter, values));
    writer->store = store;
    writer->id = id;
    writer->insert = store_prepare(store, "INSERT INTO blobs(bytes) VALUES (?)");
    return writer;
}

// Writes blobs for as long as `least` bytes wait. The caller has the store's lock.
static void write_blobs(ColumnWriter *writer, size_t least) {
    size_t done = 0;
    for (size_t part; writer->filled - done >= least; done += part) {
        part = MIN(writer->filled - done, BLOB_BYTES);
        if (writer->insert)
            sqlite3_bind_blob(writer->insert, 1, writer->waiting + done, (int)part, SQLITE_STATIC);
        store_run(writer->store, writer->insert, "");
        ARRAY_PUSH(&writer->blob_ids, (uint64_t)sqlite3_last_insert_rowid(store_database(writer->store)));
    }
    memmove(writer->waiting, writer->waiting + done, writer->filled -= done);
}

// After at most a chunk's bytes were added to those that wait.
static void make_room(ColumnWriter *writer) {
    if (writer->filled > MOST_WAITING_BYTES)
        store_lock(writer->store);
    else if (writer->filled < BLOB_BYTES || !store_try_lock(writer->store))
        return;
    write_blobs(writer, BLOB_BYTES);
    store_unlock(writer->store);
}

// The functions that take this are inlined for each size of value, and then become vector code.
typedef struct {
    const void *items;
    size_t bytes;
} Values;

__attribute__((always_inline)) static inline uint64_t value_at(Values values, size_t i) {
    return values.bytes == 1   ? ((const uint8_t *)values.items)[i]
           : values.bytes == 4 ? ((const uint32_t *)values.items)[i]
                               : ((const uint64_t *)values.items)[i];
}

static Values values_from(Values values, size_t first) {
    return (Values){(const char *)values.items + first * values.bytes, values.bytes};
}

// Comparisons of 64 bits are slow in vector code, so values that share their high half are compared by their
// low one.
__attribute__((always_inline)) static inline ChunkEntry find_range(Values values, size_t count) {
    uint32_t least = UINT32_MAX, most = 0;
    uint64_t varying = 0, high = value_at(values, 0) >> 32 << 32;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, (uint32_t)value_at(values, i));
        most = MAX(most, (uint32_t)value_at(values, i));
        varying |= value_at(values, i) ^ high;
    }
    if (values.bytes <= 4 || varying >> 32 == 0)
        return (ChunkEntry){.lowest = high | least, .highest = high | most};
    uint64_t lowest = UINT64_MAX, highest = 0;
    for (size_t i = 0; i < count; i++) {
        lowest = MIN(lowest, value_at(values, i));
        highest = MAX(highest, value_at(values, i));
    }
    return (ChunkEntry){.lowest = lowest, .highest = highest};
}

// Narrowing casts become vector code, which a copy of some of a value's bytes does not.
#define PACK_AS(Type, out, values, count, lowest)                                                            \
    for (size_t i = 0; i < (count); i++)                                                                     \
    memcpy((out) + i * sizeof(Type), &(Type){(Type)(value_at(values, i) - (lowest))}, sizeof(Type))

__attribute__((always_inline)) static inline ChunkEntry pack_values(uint8_t *restrict out, Values values,
                                                                    size_t count) {
    ChunkEntry entry = find_range(values, count);
    uint64_t lowest = entry.lowest;
    size_t width = chunk_width(&entry);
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
            memcpy(out + i * width, &(uint64_t){value_at(values, i) - lowest}, sizeof(uint64_t));
    }
    return entry;
}

// Packs a chunk at `bytes + *size`, and moves the size past it.
WIDE static ChunkEntry pack(uint8_t *bytes, size_t *size, Values values, size_t count) {
    uint8_t *out = bytes + *size;
    ChunkEntry entry = values.bytes == 1   ? pack_values(out, (Values){values.items, 1}, count)
                       : values.bytes == 4 ? pack_values(out, (Values){values.items, 4}, count)
                                           : pack_values(out, (Values){values.items, 8}, count);
    entry.checksum = XXH3_64bits(out, count * chunk_width(&entry));
    *size += count * chunk_width(&entry);
    return entry;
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

static void packed_add(Packed *packed, Values values, size_t count) {
    ARRAY_PUSH(&packed->entries, pack(packed->bytes, &packed->size, values, count));
}

// Frees the chunks.
static void append_packed(ColumnWriter *writer, Packed packed) {
    for (size_t i = 0; i < packed.entries.count; i++) ARRAY_PUSH(&writer->chunks, packed.entries.items[i]);
    for (size_t done = 0, part; done < packed.size; done += part) {
        part = MIN(packed.size - done, MOST_CHUNK_BYTES);
        memcpy(writer->waiting + writer->filled, packed.bytes + done, part);
        writer->filled += part;
        make_room(writer);
    }
    free(packed.entries.items);
    free(packed.bytes);
}

static void append_chunk(ColumnWriter *writer, Values values, size_t count) {
    ARRAY_PUSH(&writer->chunks, pack(writer->waiting, &writer->filled, values, count));
    make_room(writer);
}

WIDE static void widen(uint64_t *restrict out, Values values, size_t count) {
    for (size_t i = 0; i < count; i++) out[i] = value_at(values, i);
}

// Values that make no whole chunk are staged until more come.
static void append_values(ColumnWriter *writer, Values values, size_t count) {
    for (size_t done = 0, part; done < count; done += part) {
        part = MIN(count - done, CHUNK_VALUES - writer->staged);
        if (part == CHUNK_VALUES) {
            append_chunk(writer, values_from(values, done), part);
            continue;
        }
        widen(writer->values + writer->staged, values_from(values, done), part);
        writer->staged = (writer->staged + part) % CHUNK_VALUES;
        if (writer->staged == 0)
            append_chunk(writer, (Values){writer->values, sizeof *writer->values}, CHUNK_VALUES);
    }
}

void column_writer_append(ColumnWriter *writer, const void *values, size_t value_bytes, size_t count) {
    writer->count += count;
    append_values(writer, (Values){values, value_bytes}, count);
}

void column_writer_append_in_turn(ColumnWriter *writer, size_t turn, const void *values, size_t value_bytes,
                                  size_t count) {
    turns_wait(&writer->counting, turn);
    size_t head = MIN(count, -writer->count % CHUNK_VALUES), done = head;
    writer->count += count;
    turns_pass(&writer->counting);

    Values all = {values, value_bytes};
    Packed packed = packed_create(count);
    for (; count - done >= CHUNK_VALUES; done += CHUNK_VALUES)
        packed_add(&packed, values_from(all, done), CHUNK_VALUES);
    turns_wait(&writer->appending, turn);
    append_values(writer, all, head);
    append_packed(writer, packed);
    append_values(writer, values_from(all, done), count - done);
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
    if (writer->staged)
        append_chunk(writer, (Values){writer->values, sizeof *writer->values}, writer->staged);
    store_lock(writer->store);
    write_blobs(writer, 1);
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
        packed_add(&packed, (Values){values, sizeof *values}, count);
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
