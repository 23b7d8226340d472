#include "hprof/unpack.h"

#include "base/output.h"
#include "base/progress.h"
#include "base/workers.h"
#include "hprof/seek_table.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    PIECE_BYTES = 256 * 1024,
    SHORTEST_STRETCH = 256 * 1024,
    LONGEST_STRETCH = 2 << 20, // above the JVM's members, which then need no states
    STRETCHES_AHEAD = 4,       // for each thread, once reading is steady
    LOCK_COUNT = 64,
};

bool unpack_begin(HprofFile *file, const char *scratch_folder, Error *error) {
    file->descriptor = output_scratch_file(scratch_folder);
    return file->descriptor >= 0 ||
           error_errno(error, "cannot unpack %s into %s", file->name, scratch_folder);
}

static bool write_at(const HprofFile *file, const char *folder, const uint8_t *bytes, size_t size,
                     uint64_t offset, Error *error) {
    for (ssize_t written = 0; size > 0;
         bytes += written, size -= (size_t)written, offset += (uint64_t)written)
        if ((written = pwrite(file->descriptor, bytes, size, (off_t)offset)) < 0)
            return error_errno(error, "cannot unpack %s into %s", file->name, folder);
    return true;
}

static XXH3_state_t *new_hasher(void) {
    XXH3_state_t *hasher = XXH3_createState();
    if (!hasher) memory_exhausted(BUFSIZ);
    XXH3_64bits_reset(hasher);
    return hasher;
}

// ---- All at once. Two threads take turns at the stream, so that one writes while the other unpacks.

typedef struct {
    HprofFile *file;
    Stream *stream;
    HprofAccess access;
    pthread_mutex_t lock;
    bool is_done;
    Error failure;

    bool is_recording;
    SeekTableDraft draft;
    XXH3_state_t *hasher;
} Pass;

static Stretch *last_stretch(const Pass *pass) {
    return &pass->draft.table.stretches.items[pass->draft.table.stretches.count - 1];
}

static void record(Pass *pass, const uint8_t *bytes, size_t count) {
    uint64_t length = pass->file->size - last_stretch(pass)->offset;
    bool is_between = stream_is_between_members(pass->stream);
    XXH3_64bits_update(pass->hasher, bytes, count);
    if (length < (is_between ? SHORTEST_STRETCH : LONGEST_STRETCH)) return;
    size_t state_size = 0;
    void *state = is_between ? NULL : stream_save_state(pass->stream, &state_size);
    if (state && !pass->access.wants_little) {
        seek_table_end(&pass->draft, false);
        pass->is_recording = false;
    } else if (state || is_between) {
        last_stretch(pass)->hash = XXH3_64bits_digest(pass->hasher);
        XXH3_64bits_reset(pass->hasher);
        seek_table_add(&pass->draft, pass->file->size, stream_consumed(pass->stream), state, state_size);
    }
    free(state);
}

// Returns the size of the next piece, or 0 at the end.
static size_t take_piece(Pass *pass, uint8_t *piece, uint64_t *offset, Error *error) {
    size_t count = 0;
    pthread_mutex_lock(&pass->lock);
    uint64_t before = stream_consumed(pass->stream);
    if (error->kind == ERROR_NONE && !pass->is_done)
        stream_read_member(pass->stream, piece, PIECE_BYTES, &count, error);
    progress_advance(stream_consumed(pass->stream) - before);
    if (error->kind != ERROR_NONE) {
        pass->failure = *error;
        count = 0;
    }
    pass->is_done |= count == 0;
    *offset = pass->file->size;
    pass->file->size += count;
    if (pass->is_recording && count > 0) record(pass, piece, count);
    pthread_mutex_unlock(&pass->lock);
    return count;
}

static void copy_pieces(void *context, size_t task, unsigned worker) {
    (void)task, (void)worker;
    Pass *pass = context;
    uint8_t *piece = memory_new(PIECE_BYTES, 1);
    Error error = {0};
    uint64_t offset;
    for (size_t count; (count = take_piece(pass, piece, &offset, &error)) > 0;)
        write_at(pass->file, pass->access.scratch_folder, piece, count, offset, &error);
    free(piece);
}

bool unpack_append(HprofFile *file, Stream *stream, AlreadyRead start, HprofAccess access, Error *error) {
    if (!write_at(file, access.scratch_folder, start.bytes, start.count, file->size, error)) return false;
    file->size += start.count;
    Pass pass = {file, stream, access, PTHREAD_MUTEX_INITIALIZER, .hasher = new_hasher()};
    if (access.seek_path &&
        (pass.is_recording = seek_table_begin(&pass.draft, access.seek_path, file->name))) {
        seek_table_add(&pass.draft, 0, 0, NULL, 0);
        XXH3_64bits_update(pass.hasher, start.bytes, start.count);
    }
    progress_begin("Unpacking", stream_file_size(stream));
    workers_run(access.threads, 2, copy_pieces, &pass);
    file->packing_is_cut = stream_truncated(stream);
    bool ok = pass.failure.kind == ERROR_NONE;
    if (pass.is_recording) {
        SeekTable *table = &pass.draft.table;
        last_stretch(&pass)->hash = XXH3_64bits_digest(pass.hasher);
        table->stretches.count -= last_stretch(&pass)->offset == file->size;
        table->size = file->size;
        table->packing_is_cut = file->packing_is_cut;
        seek_table_end(&pass.draft, ok && table->stretches.count > 1);
    }
    XXH3_freeState(pass.hasher);
    if (!ok) *error = pass.failure;
    return ok;
}

// ---- Stretch by stretch

struct Unpacker {
    const HprofFile *file;
    char *scratch_folder, *seek_path;
    unsigned threads;
    SeekTable table;
    atomic_bool *is_ready; // for each stretch
    pthread_mutex_t locks[LOCK_COUNT];
};

Unpacker *unpacker_open(HprofFile *file, HprofAccess access) {
    SeekTable table;
    if (!seek_table_open(&table, access.seek_path, file->name)) return NULL;
    file->size = table.size;
    file->packing_is_cut = table.packing_is_cut;
    Unpacker *unpacker = memory_new(1, sizeof *unpacker);
    *unpacker = (Unpacker){.file = file,
                           .scratch_folder = memory_copy_text(access.scratch_folder),
                           .seek_path = memory_copy_text(access.seek_path),
                           .threads = access.threads,
                           .table = table,
                           .is_ready = memory_new(table.stretches.count, sizeof(atomic_bool))};
    for (size_t i = 0; i < LOCK_COUNT; i++) pthread_mutex_init(&unpacker->locks[i], NULL);
    return unpacker;
}

void unpacker_close(Unpacker *unpacker) {
    if (!unpacker) return;
    seek_table_close(&unpacker->table);
    free(unpacker->scratch_folder);
    free(unpacker->seek_path);
    free(unpacker->is_ready);
    free(unpacker);
}

static uint64_t stretch_end(const SeekTable *table, size_t number) {
    return number + 1 < table->stretches.count ? table->stretches.items[number + 1].offset : table->size;
}

static bool copy_stretch(const Unpacker *unpacker, Stream *stream, size_t number, bool *is_same,
                         Error *error) {
    const Stretch *stretch = &unpacker->table.stretches.items[number];
    uint8_t *piece = memory_new(PIECE_BYTES, 1);
    XXH3_state_t *hasher = new_hasher();
    bool ok = true;
    size_t count = 1;
    for (uint64_t at = stretch->offset, end = stretch_end(&unpacker->table, number);
         ok && count > 0 && at < end; at += count) {
        ok = stream_read(stream, piece, MIN(PIECE_BYTES, end - at), &count, error) &&
             write_at(unpacker->file, unpacker->scratch_folder, piece, count, at, error);
        XXH3_64bits_update(hasher, piece, count);
    }
    *is_same = XXH3_64bits_digest(hasher) == stretch->hash;
    XXH3_freeState(hasher);
    free(piece);
    return ok;
}

static bool unpack_stretch(const Unpacker *unpacker, size_t number, Error *error) {
    const Stretch *stretch = &unpacker->table.stretches.items[number];
    Stream *stream = stream_open(unpacker->file->name, error);
    if (!stream) return false;
    void *state = seek_table_state(&unpacker->table, stretch);
    bool is_same = false, ok = state &&
                               stream_resume(stream, stretch->consumed, state, stretch->state_size, error) &&
                               copy_stretch(unpacker, stream, number, &is_same, error);
    bool is_machine_fault = state && !ok && error->kind == ERROR_ENVIRONMENT;
    free(state);
    stream_close(stream);
    if ((ok && is_same) || is_machine_fault) return ok;
    seek_table_remove(unpacker->seek_path);
    return error_input(error,
                       "%s: offset %" PRIu64 ": it no longer matches %s, which is now removed; ask again",
                       unpacker->file->name, stretch->offset, unpacker->seek_path);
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

// A failure shows when the stretch is really needed.
static void unpack_ahead(void *context, size_t task, unsigned worker) {
    (void)worker;
    const Batch *batch = context;
    Error ignored;
    make_ready(batch->unpacker, batch->first + task, &ignored);
}

bool unpacker_provide(Unpacker *unpacker, uint64_t offset, size_t size, uint64_t *ready_end, Error *error) {
    const SeekTable *table = &unpacker->table;
    const atomic_bool *is_ready = unpacker->is_ready;
    size_t number = 0;
    for (size_t end = table->stretches.count; end - number > 1;) {
        size_t middle = (number + end) / 2;
        *(table->stretches.items[middle].offset <= offset ? &number : &end) = middle;
    }
    do {
        if (!is_ready[number] && number >= 3 && is_ready[number - 1] && is_ready[number - 2] &&
            is_ready[number - 3])
            workers_run(unpacker->threads,
                        MIN((size_t)STRETCHES_AHEAD * unpacker->threads, table->stretches.count - number),
                        unpack_ahead, &(Batch){unpacker, number});
        if (!make_ready(unpacker, number, error)) return false;
        *ready_end = stretch_end(table, number++);
    } while (*ready_end < offset + size);
    return true;
}
