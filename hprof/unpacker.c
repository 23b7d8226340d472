#include "hprof/unpacker.h"

#include "base/workers.h"
#include "hprof/seek_table.h"
#include "hprof/unpack.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <xxhash.h>

enum {
    PIECE_BYTES = 256 * 1024,
    STRETCHES_AHEAD = 4, // for each thread, once reading is steady
    LOCK_COUNT = 64,
};

_Static_assert(LONGEST_STRETCH % PIECE_BYTES == 0, "a hash covers whole pieces");

struct Unpacker {
    const HprofFile *file;
    char *seek_path;
    unsigned threads;
    SeekTable table;
    atomic_bool *is_ready; // for each stretch
    atomic_bool gave_up;
    pthread_mutex_t locks[LOCK_COUNT];
    // For a dump that is all one stretch. The first lock guards them.
    Stream *stream;
    UnpackPass *pass;
};

Unpacker *unpacker_open(HprofFile *file, HprofAccess access) {
    SeekTable table;
    if (!seek_table_load(&table, access.seek_path, file->name)) return NULL;
    file->size = table.size;
    Unpacker *unpacker = memory_new(1, sizeof *unpacker);
    *unpacker = (Unpacker){.file = file,
                           .seek_path = memory_copy_text(access.seek_path),
                           .threads = access.threads,
                           .table = table,
                           .is_ready = memory_new(table.stretches.count, sizeof(atomic_bool))};
    for (size_t i = 0; i < LOCK_COUNT; i++) pthread_mutex_init(&unpacker->locks[i], NULL);
    return unpacker;
}

void unpacker_close(Unpacker *unpacker) {
    if (!unpacker) return;
    seek_table_destroy(&unpacker->table);
    unpack_pass_destroy(unpacker->pass);
    stream_close(unpacker->stream);
    free(unpacker->seek_path);
    free(unpacker->is_ready);
    free(unpacker);
}

static bool copy_stretch(const Unpacker *unpacker, Stream *stream, size_t number, bool *is_same,
                         Error *error) {
    const Stretch *stretch = &unpacker->table.stretches.items[number];
    uint8_t *piece = memory_new(PIECE_BYTES, 1);
    XXH3_state_t *hasher = XXH3_createState();
    if (!hasher) memory_exhausted(BUFSIZ);
    XXH3_64bits_reset(hasher);
    bool ok = true;
    size_t count = 1;
    for (uint64_t at = stretch->offset, end = seek_table_stretch_end(&unpacker->table, number);
         ok && count > 0 && at < end; at += count) {
        ok = stream_read(stream, piece, MIN(PIECE_BYTES, end - at), &count, error) &&
             plain_copy_write(unpacker->file->copy, piece, count, at, error);
        if (at - stretch->offset < LONGEST_STRETCH) XXH3_64bits_update(hasher, piece, count);
    }
    *is_same = count > 0 && XXH3_64bits_digest(hasher) == stretch->hash;
    XXH3_freeState(hasher);
    free(piece);
    return ok;
}

static bool give_up_table(Unpacker *unpacker, uint64_t offset, Error *error) {
    unpacker->gave_up = true;
    seek_table_remove(unpacker->seek_path);
    return error_input(error,
                       "%s: offset %" PRIu64 ": it no longer matches %s, which is now removed; ask again",
                       unpacker->file->name, offset, unpacker->seek_path);
}

bool unpacker_gave_up(const Unpacker *unpacker) {
    return unpacker && unpacker->gave_up;
}

static bool unpack_stretch(Unpacker *unpacker, size_t number, Error *error) {
    const Stretch *stretch = &unpacker->table.stretches.items[number];
    Stream *stream = stream_open(unpacker->file->name, error);
    bool is_same = false, ok = stream && stream_seek(stream, stretch->consumed, error) &&
                               copy_stretch(unpacker, stream, number, &is_same, error);
    bool blames_table = ok ? !is_same : stream && error->kind == ERROR_INPUT;
    stream_close(stream);
    return blames_table ? give_up_table(unpacker, stretch->offset, error) : ok;
}

static bool make_ready(Unpacker *unpacker, size_t number, Error *error) {
    if (unpacker->is_ready[number]) return true;
    pthread_mutex_t *lock = &unpacker->locks[number % LOCK_COUNT];
    pthread_mutex_lock(lock);
    bool ok = unpacker->is_ready[number] || unpack_stretch(unpacker, number, error);
    unpacker->is_ready[number] = ok;
    pthread_mutex_unlock(lock);
    return ok;
}

typedef struct {
    Unpacker *unpacker;
    size_t first;
} Batch;

// A failure is ignored here, and reported if the stretch is really needed.
static void unpack_ahead(void *context, size_t task, unsigned worker) {
    (void)worker;
    const Batch *batch = context;
    Error ignored;
    make_ready(batch->unpacker, batch->first + task, &ignored);
}

// A file of one member can only be unpacked from its start, but unpacking stops once the wanted bytes are
// there.
static bool provide_from_start(Unpacker *unpacker, uint64_t wanted_end, uint64_t *ready_end, Error *error) {
    pthread_mutex_lock(unpacker->locks);
    if (!unpacker->stream && (unpacker->stream = stream_open(unpacker->file->name, error)))
        unpacker->pass = unpack_pass_create(unpacker->file, unpacker->stream, unpacker->threads);
    bool ok = unpacker->pass && unpack_pass_reach(unpacker->pass, wanted_end, ready_end, error) &&
              ((*ready_end >= wanted_end && !unpack_pass_is_in_doubt(unpacker->pass)) ||
               give_up_table(unpacker, *ready_end, error));
    pthread_mutex_unlock(unpacker->locks);
    return ok;
}

bool unpacker_provide(Unpacker *unpacker, uint64_t offset, size_t size, uint64_t *ready_end, Error *error) {
    const SeekTable *table = &unpacker->table;
    if (table->stretches.count == 1) return provide_from_start(unpacker, offset + size, ready_end, error);
    const atomic_bool *is_ready = unpacker->is_ready;
    // No two stretches of a batch share a lock, so none waits for a thread that ran out of memory.
    size_t ahead = MIN((size_t)STRETCHES_AHEAD * unpacker->threads, LOCK_COUNT), number = 0;
    for (size_t end = table->stretches.count; end - number > 1;) {
        size_t middle = (number + end) / 2;
        *(table->stretches.items[middle].offset <= offset ? &number : &end) = middle;
    }
    do {
        if (!is_ready[number] && number >= 3 && is_ready[number - 1] && is_ready[number - 2] &&
            is_ready[number - 3])
            workers_run(unpacker->threads, MIN(ahead, table->stretches.count - number), unpack_ahead,
                        &(Batch){unpacker, number});
        if (!make_ready(unpacker, number, error)) return false;
        *ready_end = seek_table_stretch_end(table, number++);
    } while (*ready_end < offset + size);
    return true;
}
