// A stream can only be unpacked in order, so one thread does that while another writes the piece before.
// Small gzip members, which is what a JVM writes, do not depend on each other, and all threads share them.
#include "hprof/unpack.h"

#include "base/progress.h"
#include "base/workers.h"
#include "hprof/members.h"
#include "hprof/seek_table.h"

#include <assert.h>
#include <string.h>
#include <xxhash.h>

enum {
    BATCH_BYTES = 8 << 20, // packed
    STEP_BYTES = 256 * 1024,
    MOST_THREADS = STRIPE_FILES,
    PIECE_STRIPES = LONGEST_STRETCH / STRIPE_BYTES,
};

// Unpacked bytes on their way to the file.
typedef struct {
    uint8_t *bytes; // with room for LONGEST_STRETCH
    size_t count;
    bool starts_stretch;
    uint64_t consumed; // of the packed file before it, if so
} Piece;

struct UnpackPass {
    const PlainCopy *copy;
    Stream *stream;
    unsigned threads;
    uint64_t end; // of what is written
    bool is_done, is_batch_next;
    Piece reading, writing;
    // Bytes are unpacked here and then copied, since a piece's cache lines belong to the core that last wrote
    // it out.
    uint8_t *step;
    Error read_failure, write_failures[PIECE_STRIPES];
    uint64_t next_batch; // where in the packed file it is worth looking for members again
    uint8_t *buffers[MOST_THREADS];

    bool is_recording;
    SeekTable table;
};

UnpackPass *unpack_pass_create(const HprofFile *file, Stream *stream, unsigned threads) {
    UnpackPass *pass = memory_new(1, sizeof *pass);
    *pass = (UnpackPass){.copy = file->copy, .stream = stream, .threads = MIN(threads, MOST_THREADS)};
    pass->step = memory_resize(NULL, STEP_BYTES, 1);
    pass->reading.bytes = memory_resize(NULL, LONGEST_STRETCH, 1);
    pass->writing.bytes = memory_resize(NULL, LONGEST_STRETCH, 1);
    return pass;
}

void unpack_pass_destroy(UnpackPass *pass) {
    if (!pass) return;
    for (size_t i = 0; i < MOST_THREADS; i++) free(pass->buffers[i]);
    free(pass->step);
    free(pass->reading.bytes);
    free(pass->writing.bytes);
    seek_table_destroy(&pass->table);
    free(pass);
}

// ---- Piece by piece

// A piece ends when it is full or, once it is long enough for a stretch, with a member.
static void read_piece(UnpackPass *pass) {
    Piece *piece = &pass->reading;
    for (size_t count; !pass->is_done && piece->count < LONGEST_STRETCH;) {
        pass->is_done =
            !stream_read_member(pass->stream, pass->step, MIN(STEP_BYTES, LONGEST_STRETCH - piece->count),
                                &count, &pass->read_failure) ||
            count == 0;
        memcpy(piece->bytes + piece->count, pass->step, count);
        piece->count += count;
        if (piece->count >= SHORTEST_STRETCH && stream_is_between_members(pass->stream)) break;
    }
}

static void record_piece(UnpackPass *pass, const Piece *piece) {
    if (piece->starts_stretch)
        seek_table_add(&pass->table,
                       (Stretch){pass->end, piece->consumed, XXH3_64bits(piece->bytes, piece->count)});
}

static void write_stripe(UnpackPass *pass, size_t number) {
    const Piece *piece = &pass->writing;
    size_t start = number * STRIPE_BYTES;
    plain_copy_write(pass->copy, piece->bytes + start, MIN(STRIPE_BYTES, piece->count - start),
                     pass->end + start, &pass->write_failures[number]);
}

// The calling thread nearly always gets the first task, so the stream's window stays in one core's cache.
// Where writing is the slower, that thread then helps with it.
enum { TASK_READ, TASK_RECORD, TASK_FIRST_STRIPE };

static void do_task(void *context, size_t task, unsigned worker) {
    (void)worker;
    UnpackPass *pass = context;
    if (task == TASK_READ && !pass->is_batch_next) read_piece(pass);
    if (task == TASK_RECORD && pass->is_recording && pass->writing.count > 0)
        record_piece(pass, &pass->writing);
    if (task >= TASK_FIRST_STRIPE) write_stripe(pass, task - TASK_FIRST_STRIPE);
}

static void advance_by_piece(UnpackPass *pass) {
    Piece *next = &pass->reading;
    if (!next->starts_stretch && !pass->is_batch_next) {
        next->starts_stretch = stream_is_between_members(pass->stream);
        next->consumed = stream_consumed(pass->stream);
    }
    size_t stripes = (pass->writing.count + STRIPE_BYTES - 1) / STRIPE_BYTES;
    workers_run(stripes > 1 ? pass->threads : 1, TASK_FIRST_STRIPE + stripes, do_task, pass);
    Piece written = pass->writing;
    pass->end += written.count;
    pass->writing = *next;
    *next = (Piece){.bytes = written.bytes};
}

// ---- A batch of gzip members at once

typedef struct {
    bool is_written;
    uint64_t hash;
} GroupOutcome;

typedef struct {
    UnpackPass *pass;
    const uint8_t *packed;
    MemberGroups groups;
    GroupOutcome *outcomes;
} Batch;

// Whatever goes wrong here happens again, and is reported, when the group is then read piece by piece.
static void copy_group(void *context, size_t task, unsigned worker) {
    const Batch *batch = context;
    UnpackPass *pass = batch->pass;
    const MemberGroup *group = &batch->groups.items[task];
    if (!pass->buffers[worker]) pass->buffers[worker] = memory_resize(NULL, LONGEST_STRETCH, 1);
    uint8_t *bytes = pass->buffers[worker];
    assert(group->size <= LONGEST_STRETCH);
    Error ignored;
    if (stream_unpack_gzip(batch->packed + group->packed_offset, group->packed_size, bytes, group->size) &&
        plain_copy_write(pass->copy, bytes, group->size, pass->end + group->offset, &ignored))
        batch->outcomes[task] =
            (GroupOutcome){true, pass->is_recording ? XXH3_64bits(bytes, group->size) : 0};
}

// The groups are guesses. The first starts at a real member, so each that unpacks to its size proves the next
// start.
static void advance_by_batch(UnpackPass *pass) {
    Batch batch = {.pass = pass};
    size_t packed_size, taken = 0;
    uint64_t consumed = stream_consumed(pass->stream);
    if (!stream_peek(pass->stream, BATCH_BYTES, &batch.packed, &packed_size, &pass->read_failure)) {
        pass->is_done = true;
        return;
    }
    batch.groups = members_guess(batch.packed, packed_size, SHORTEST_STRETCH, LONGEST_STRETCH);
    batch.outcomes = memory_new(batch.groups.count, sizeof *batch.outcomes);
    workers_run(pass->threads, batch.groups.count, copy_group, &batch);
    for (; taken < batch.groups.count && batch.outcomes[taken].is_written; taken++) {
        if (pass->is_recording)
            seek_table_add(&pass->table,
                           (Stretch){pass->end, stream_consumed(pass->stream), batch.outcomes[taken].hash});
        pass->end += batch.groups.items[taken].size;
        stream_skip(pass->stream, batch.groups.items[taken].packed_size);
    }
    // After a wrong guess, these bytes are read piece by piece and not searched again.
    if (taken == 0 || taken < batch.groups.count) pass->next_batch = consumed + packed_size + 1;
    free(batch.groups.items);
    free(batch.outcomes);
}

// ---- The pass

static bool is_at_batch(const UnpackPass *pass) {
    return !pass->is_done && pass->reading.count == 0 && stream_compression(pass->stream) == STREAM_GZIP &&
           stream_is_between_members(pass->stream) && stream_consumed(pass->stream) >= pass->next_batch;
}

static bool check_pass(const UnpackPass *pass, Error *error) {
    // Damage only ends the data.
    static const Error NONE = {0};
    const Error *failure = pass->read_failure.kind == ERROR_INPUT ? &NONE : &pass->read_failure;
    for (size_t i = 0; i < PIECE_STRIPES; i++)
        if (pass->write_failures[i].kind != ERROR_NONE) failure = &pass->write_failures[i];
    if (failure->kind == ERROR_NONE) return true;
    *error = *failure;
    return false;
}

bool unpack_pass_reach(UnpackPass *pass, uint64_t wanted_end, uint64_t *end, Error *error) {
    while (check_pass(pass, error)) {
        *end = pass->end;
        if (pass->end >= wanted_end || (pass->is_done && pass->writing.count == 0)) return true;
        uint64_t before = stream_consumed(pass->stream);
        pass->is_batch_next = is_at_batch(pass);
        // A piece that waits is written first.
        (pass->is_batch_next && pass->writing.count == 0 ? advance_by_batch : advance_by_piece)(pass);
        progress_advance(stream_consumed(pass->stream) - before);
    }
    return false;
}

bool unpack_pass_is_in_doubt(const UnpackPass *pass) {
    return pass->read_failure.kind == ERROR_INPUT && stream_unchecked_bytes(pass->stream) > 0;
}

// The bytes of a member that fails its checksum are wrong somewhere. A short member, such as the JVM writes,
// is dropped whole; a long one is most of the dump, and is kept.
static void note_damage(HprofFile *file, Stream *stream, uint64_t unpacked) {
    uint64_t unchecked = stream_unchecked_bytes(stream);
    bool is_dropped = unchecked < unpacked && unchecked <= LONGEST_STRETCH;
    if (is_dropped) {
        file->size -= unchecked;
        file->extra_bytes = stream_count_rest(stream);
    }
    file->damage = (HprofDamage){is_dropped ? HPROF_BAD_PACKING : HPROF_BAD_PACKING_EARLIER, file->size};
}

bool unpack_append(HprofFile *file, Stream *stream, AlreadyRead start, HprofAccess access, Error *error) {
    UnpackPass *pass = unpack_pass_create(file, stream, access.threads);
    uint64_t size_before = pass->end = file->size;
    memcpy(pass->reading.bytes, start.bytes, start.count);
    pass->reading.count = start.count;
    pass->reading.starts_stretch = true;
    pass->is_recording = access.seek_path;
    if (pass->is_recording) pass->table = seek_table_create(file->name);
    progress_begin("Unpacking", stream_file_size(stream));
    bool ok = unpack_pass_reach(pass, UINT64_MAX, &file->size, error);
    uint64_t unpacked = file->size - size_before;
    if (ok && pass->read_failure.kind == ERROR_INPUT) note_damage(file, stream, unpacked);
    // A table describes all that was unpacked, so none is kept if some of that is in doubt.
    pass->table.size = file->size;
    if (ok && pass->is_recording && file->size > LONGEST_STRETCH && size_before + unpacked == file->size &&
        file->damage.cause != HPROF_BAD_PACKING_EARLIER)
        seek_table_save(&pass->table, access.seek_path);
    unpack_pass_destroy(pass);
    return ok;
}
