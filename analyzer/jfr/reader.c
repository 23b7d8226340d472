#include "analyzer/jfr/reader.h"

#include "base/output.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

// The places in a chunk's header. Its numbers have the highest byte first.
enum { MAJOR = 4, MINOR = 6, SIZE = 8, START = 32, DURATION = 40, TICKS = 48, FREQUENCY = 56, STATE = 64 };
enum { HEADER_BYTES = 68, METADATA_EVENT = 0, CHECKPOINT_EVENT = 1 };
enum {
    PIECE_BYTES = 32 << 20, // A JVM starts a new chunk once one has passed 12 MB.
    READ_BYTES = 256 << 10, // What was just read is looked through while it is in the cache.
    MOST_CONSTANT_MEGABYTES = 512,
    LOW_TYPE_IDS = 1024, // All of the JVM's own.
};

struct JfrReader {
    Stream *stream;
    bool has_ended, is_cut;
    uint64_t offset; // Of the buffer, in the unpacked file.
    // The current piece's events lie from `first` to `next`. What follows has been read ahead.
    JfrBuffer buffer;
    size_t first, next;
    FILE *spool;
    ARRAY(size_t) spooled; // The sizes of the current chunk's earlier pieces.
    JfrChunk chunks[2];
    uint64_t chunk_count;
};

bool jfr_is_recognised(const void *start, size_t count) {
    return count >= JFR_SNIFF_BYTES && memcmp(start, "FLR\0\0", 5) == 0 &&
           ((const uint8_t *)start)[MINOR] == 0;
}

static void append(JfrBuffer *buffer, const void *bytes, size_t count) {
    if (count == 0) return;
    ARRAY_RESERVE(buffer, count);
    memcpy(buffer->items + buffer->count, bytes, count);
    buffer->count += count;
}

JfrReader *jfr_open(Stream *stream, const void *start, size_t count) {
    JfrReader *reader = memory_new(1, sizeof *reader);
    reader->stream = stream;
    ARRAY_RESERVE(&reader->buffer, READ_BYTES);
    append(&reader->buffer, start, count);
    return reader;
}

void jfr_close(JfrReader *reader) {
    if (reader->spool) fclose(reader->spool);
    for (size_t i = 0; i < COUNT_OF(reader->chunks); i++) jfr_chunk_destroy(&reader->chunks[i]);
    free(reader->spooled.items);
    free(reader->buffer.items);
    free(reader);
}

static uint64_t position(const JfrReader *reader) {
    return reader->offset + reader->next;
}

static size_t bytes_ahead(const JfrReader *reader) {
    return reader->buffer.count - reader->next;
}

static bool damaged(const JfrReader *reader, uint64_t offset, const char *cause, Error *error) {
    return error_input(error, "%s: the recording is damaged at byte %" PRIu64 ": %s",
                       stream_name(reader->stream), offset, cause);
}

static bool cannot_spool(Error *error) {
    return error_environment(error, "cannot keep a large chunk of the recording in %s: %s",
                             output_temporary_folder(), strerror(errno));
}

static void drop_piece(JfrReader *reader) {
    reader->buffer.count = bytes_ahead(reader);
    memmove(reader->buffer.items, reader->buffer.items + reader->next, reader->buffer.count);
    reader->offset += reader->next;
    reader->first = reader->next = 0;
}

static bool spool_piece(JfrReader *reader, Error *error) {
    if (!reader->spool) {
        int descriptor = output_scratch_file(output_temporary_folder());
        if (descriptor < 0) return cannot_spool(error);
        if (!(reader->spool = fdopen(descriptor, "w+"))) return close(descriptor), cannot_spool(error);
    }
    size_t size = reader->next - reader->first;
    if ((reader->spooled.count == 0 && fseek(reader->spool, 0, SEEK_SET) != 0) ||
        fwrite(reader->buffer.items + reader->first, 1, size, reader->spool) != size)
        return cannot_spool(error);
    ARRAY_PUSH(&reader->spooled, size);
    drop_piece(reader);
    return true;
}

// Reads until so many bytes lie ahead, or the file ends.
static bool read_ahead(JfrReader *reader, size_t wanted, Error *error) {
    while (bytes_ahead(reader) < wanted && !reader->has_ended) {
        if (reader->next - reader->first > PIECE_BYTES - 2 * READ_BYTES && !spool_piece(reader, error))
            return false;
        size_t count;
        ARRAY_RESERVE(&reader->buffer, READ_BYTES);
        if (!stream_read(reader->stream, reader->buffer.items + reader->buffer.count, READ_BYTES, &count,
                         error))
            return false;
        reader->buffer.count += count;
        reader->has_ended = count < READ_BYTES;
    }
    return true;
}

// A machine that stopped may leave zeros in place of a file's last blocks.
static bool has_only_zeros_ahead(const JfrReader *reader) {
    const uint8_t *ahead = reader->buffer.items + reader->next;
    return bytes_ahead(reader) == 0 ||
           (*ahead == 0 && memcmp(ahead, ahead + 1, bytes_ahead(reader) - 1) == 0);
}

static void stop_at_cut(JfrReader *reader) {
    reader->is_cut = reader->has_ended = true;
    reader->buffer.count = reader->next;
}

static uint64_t header_number(const uint8_t *header, size_t place, size_t size) {
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++) number = number << 8 | header[place + i];
    return number;
}

// Ticks count from the JVM's start, and drift a little against the date.
static bool goes_on_from(const JfrChunk *chunk, const JfrChunk *earlier) {
    double ticked = ((double)chunk->start_ticks - (double)earlier->start_ticks) / chunk->ticks_per_second;
    return earlier->constants && ticked > 0 &&
           fabs(chunk->start - earlier->start - ticked) < 0.05 + ticked / 100;
}

// `*end` is UINT64_MAX for a chunk that the JVM has not finished: it may have written more than it says.
static bool read_header(JfrReader *reader, JfrChunk *chunk, uint64_t *end, Error *error) {
    const uint8_t *header = reader->buffer.items + reader->next;
    uint64_t major = header_number(header, MAJOR, 2), size = header_number(header, SIZE, 8);
    if (!jfr_is_recognised(header, HEADER_BYTES))
        return damaged(reader, position(reader), "no chunk starts there", error);
    if (major != 1 && major != 2)
        return error_input(error,
                           "%s is a flight recording of format %" PRIu64 ".%" PRIu64
                           ", which heapsift does not read\n"
                           "It reads those of OpenJDK 8 and of every JDK from 11 on. Oracle's JDK 7 and 8 "
                           "write another format.",
                           stream_name(reader->stream), major, header_number(header, MINOR, 2));
    chunk->start = (double)header_number(header, START, 8) / 1e9;
    chunk->duration = (double)header_number(header, DURATION, 8) / 1e9;
    chunk->start_ticks = (int64_t)header_number(header, TICKS, 8);
    chunk->ticks_per_second = (double)header_number(header, FREQUENCY, 8);
    bool is_finished = header[STATE] == 0 && size > 0;
    if (chunk->ticks_per_second == 0 || (is_finished && (size < HEADER_BYTES || size > INT64_MAX)))
        return damaged(reader, position(reader), "a chunk's header makes no sense", error);
    *end = is_finished ? position(reader) + size : UINT64_MAX;
    reader->first = reader->next += HEADER_BYTES;
    return true;
}

// Passes over the ordinary events that have been read whole, which is nearly all the work of this pass.
static void skip_plain_events(JfrReader *reader, uint64_t end) {
    const uint8_t *at = reader->buffer.items + reader->next;
    const uint8_t *limit = at + MIN(bytes_ahead(reader), end - position(reader));
    // A size of one byte. An 'F' may start the next chunk.
    while (limit - at > 0x80 && at[0] > 1 && at[0] < 0x80 && at[0] != 'F' && at[1] > CHECKPOINT_EVENT &&
           at[1] != 0x80 && at[1] != 0x81)
        at += at[0];
    reader->next = (size_t)(at - reader->buffer.items);
}

static bool keep_event(JfrReader *reader, JfrChunk *chunk, size_t size, Error *error) {
    const uint8_t *start = reader->buffer.items + reader->next;
    JfrBytes event = {.at = start, .end = start + size};
    jfr_bytes_number(&event);
    uint64_t type = jfr_bytes_number(&event);
    if (event.failed) return damaged(reader, position(reader), "an event has no type", error);
    if (type == METADATA_EVENT) {
        chunk->metadata.count = 0;
        append(&chunk->metadata, event.at, jfr_bytes_left(&event));
    } else if (type == CHECKPOINT_EVENT) {
        if (chunk->checkpoints.count + size > (size_t)MOST_CONSTANT_MEGABYTES << 20)
            return error_input(error, "%s: at byte %" PRIu64 ", one chunk has more than %d MB of constants",
                               stream_name(reader->stream), position(reader), MOST_CONSTANT_MEGABYTES);
        append(&chunk->checkpoints, start, size);
    }
    reader->next += size;
    return true;
}

// The first pass: it sets aside the types and the constants, and checks the sizes of all events.
static bool scan_events(JfrReader *reader, JfrChunk *chunk, uint64_t end, Error *error) {
    bool is_finished = end != UINT64_MAX;
    reader->is_cut |= !is_finished;
    while (skip_plain_events(reader, end), position(reader) < end) {
        if (!read_ahead(reader, HEADER_BYTES, error)) return false;
        const uint8_t *start = reader->buffer.items + reader->next;
        if (!is_finished && jfr_is_recognised(start, bytes_ahead(reader))) break;
        JfrBytes ahead = {.at = start, .end = start + bytes_ahead(reader)};
        uint64_t size = jfr_bytes_number(&ahead);
        bool fits = size > 1 && size <= MIN(end - position(reader), (uint64_t)MOST_CONSTANT_MEGABYTES << 20);
        if (!fits && is_finished && !ahead.failed && !has_only_zeros_ahead(reader))
            return damaged(reader, position(reader), "an event has an impossible size", error);
        if (fits && !read_ahead(reader, size, error)) return false;
        if (!fits || bytes_ahead(reader) < size) return stop_at_cut(reader), true;
        if (!keep_event(reader, chunk, size, error)) return false;
    }
    return true;
}

// JDK 8 and 11 describe the types only at a chunk's end, but within one JVM their ids stay the same. Sets
// `*is_readable` to false for a cut chunk that cannot be understood.
static bool prepare(JfrReader *reader, JfrChunk *chunk, uint64_t start, bool *is_readable, Error *error) {
    if (chunk->metadata.count == 0 && chunk->previous)
        append(&chunk->metadata, chunk->previous->metadata.items, chunk->previous->metadata.count);
    *is_readable = chunk->metadata.count > 0;
    const char *cause = *is_readable ? jfr_chunk_prepare(chunk) : "its chunk does not describe its types";
    if (cause && reader->is_cut) *is_readable = false;
    return !cause || reader->is_cut || damaged(reader, start, cause, error);
}

bool jfr_next_chunk(JfrReader *reader, const JfrChunk **found, Error *error) {
    *found = NULL;
    for (;;) {
        drop_piece(reader);
        reader->spooled.count = 0;
        if (!read_ahead(reader, HEADER_BYTES, error)) return false;
        reader->is_cut |= stream_truncated(reader->stream);
        if (bytes_ahead(reader) == 0) return true;
        if (bytes_ahead(reader) < HEADER_BYTES || has_only_zeros_ahead(reader))
            return stop_at_cut(reader), true;
        JfrChunk *chunk = &reader->chunks[reader->chunk_count % 2];
        JfrChunk *earlier = &reader->chunks[(reader->chunk_count + 1) % 2];
        jfr_chunk_destroy(chunk);
        earlier->previous = NULL;
        uint64_t start = position(reader), end = 0;
        if (!read_header(reader, chunk, &end, error) || !scan_events(reader, chunk, end, error)) return false;
        if (goes_on_from(chunk, earlier)) chunk->previous = earlier;
        bool is_readable;
        if (!prepare(reader, chunk, start, &is_readable, error)) return false;
        if (!is_readable) continue;
        reader->chunk_count++;
        *found = chunk;
        return true;
    }
}

// ---- The second pass

typedef struct {
    const JfrChunk *chunk;
    const JfrHandler **handlers; // For each type, or NULL.
    bool is_wanted[LOW_TYPE_IDS];
    void *context;
} Dispatch;

static void dispatch_piece(const Dispatch *dispatch, const uint8_t *at, size_t size) {
    const JfrTypes *types = &dispatch->chunk->types;
    for (const uint8_t *end = at + size; at < end;) {
        // Nearly all events are small, of one of the JVM's first types, and of no interest.
        if ((at[0] | at[1]) < 0x80 && !dispatch->is_wanted[at[1]]) {
            at += at[0];
            continue;
        }
        JfrBytes event = {.at = at, .end = end};
        at += jfr_bytes_number(&event);
        uint64_t id = jfr_bytes_number(&event);
        if (id < LOW_TYPE_IDS && !dispatch->is_wanted[id]) continue;
        const JfrType *type = jfr_types_find(types, id);
        const JfrHandler *handler = type ? dispatch->handlers[type - types->items] : NULL;
        if (handler) handler->read(dispatch->context, (JfrValue){dispatch->chunk, type, event.at, at});
    }
}

static bool dispatch_spooled(JfrReader *reader, const Dispatch *dispatch, Error *error) {
    if (reader->spooled.count == 0) return true;
    JfrBuffer piece = {0};
    bool ok = fseek(reader->spool, 0, SEEK_SET) == 0;
    for (size_t i = 0; ok && i < reader->spooled.count; i++) {
        size_t size = reader->spooled.items[i];
        ARRAY_RESERVE(&piece, size);
        if ((ok = fread(piece.items, 1, size, reader->spool) == size))
            dispatch_piece(dispatch, piece.items, size);
    }
    if (!ok) cannot_spool(error);
    free(piece.items);
    return ok;
}

bool jfr_read_events(JfrReader *reader, const JfrHandler *handlers, size_t count, void *context,
                     Error *error) {
    const JfrChunk *chunk = &reader->chunks[(reader->chunk_count + 1) % 2];
    Dispatch dispatch = {.chunk = chunk, .context = context};
    dispatch.handlers = memory_new(chunk->types.count, sizeof *dispatch.handlers);
    for (size_t i = 0; i < chunk->types.count; i++) {
        const JfrType *type = &chunk->types.items[i];
        for (const JfrHandler *handler = handlers; handler < handlers + count; handler++)
            if (handler->type ? strcmp(handler->type, type->name) == 0 : !dispatch.handlers[i])
                dispatch.handlers[i] = handler;
        if (type->id > CHECKPOINT_EVENT && type->id < LOW_TYPE_IDS)
            dispatch.is_wanted[type->id] = dispatch.handlers[i] != NULL;
    }
    bool ok = dispatch_spooled(reader, &dispatch, error);
    if (ok) dispatch_piece(&dispatch, reader->buffer.items + reader->first, reader->next - reader->first);
    free(dispatch.handlers);
    return ok;
}

bool jfr_is_cut(const JfrReader *reader) {
    return reader->is_cut;
}

bool jfr_check_readable(const JfrReader *reader, Error *error) {
    return reader->chunk_count > 0 ||
           error_input(error,
                       "%s: the recording ends at byte %" PRIu64
                       ", before it says what its events mean, so none can be read\n"
                       "JDK 8 and 11 write that at the end of each chunk, and later ones after a second.",
                       stream_name(reader->stream), position(reader));
}
