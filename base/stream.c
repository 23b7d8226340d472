#include "base/stream.h"

#include "base/memory.h"
#include "base/os.h"
#include "base/text.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <isa-l.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    INPUT_SIZE = 256 << 10, // Stays in the second-level cache between the read and the unpacking.
    MAGIC_SIZE = 4,
    GZIP_TRAILER_SIZE = 8,
    LARGEST_STEP = 1 << 30,       // ISA-L counts in 32 bits.
    ZSTD_LARGEST_WINDOW_LOG = 31, // What `zstd --long=31` writes.
};

typedef enum { GZIP_BETWEEN_MEMBERS, GZIP_IN_HEADER, GZIP_IN_BODY } GzipPlace;

struct Stream {
    char *name;
    StreamSource source;
    int file; // unless it has a source
    bool owns_file, file_ended, source_truncated, truncated;
    StreamCompression compression;
    uint64_t file_size, file_offset;
    uint64_t read_limit, zeros_start; // see stream_end_at_zeros()
    uint64_t members_end, unchecked;  // where the last whole member ends, and how much was delivered since
    Error failure;
    // Bytes read from the file and not yet used.
    uint8_t *input;
    const uint8_t *next;
    size_t available;

    struct inflate_state *gzip;
    struct isal_gzip_header gzip_header;
    GzipPlace gzip_place;

    ZSTD_DCtx *zstd;
    bool zstd_in_frame;
};

typedef struct {
    uint8_t *bytes;
    size_t size, filled;
} Buffer;

static bool read_once(Stream *stream, void *buffer, size_t size, size_t *count, Error *error) {
    if (stream->source.read)
        return stream->source.read(stream->source.context, buffer, size, count, &stream->source_truncated,
                                   error);
    ssize_t result;
    do result = read(stream->file, buffer, size);
    while (result < 0 && errno == EINTR);
    *count = result > 0 ? (size_t)result : 0;
    return result >= 0 || error_errno(error, "cannot read %s", stream->name);
}

// Reads until the output is full or the file ends.
static bool read_file(Stream *stream, Buffer *output, Error *error) {
    while (output->filled < output->size && !stream->file_ended) {
        size_t count = 0,
               wanted = MIN(output->size - output->filled, stream->read_limit - stream->file_offset);
        if (wanted > 0 && !read_once(stream, output->bytes + output->filled, wanted, &count, error))
            return false;
        stream->file_ended = count == 0;
        stream->file_offset += count;
        output->filled += count;
    }
    return true;
}

static bool refill(Stream *stream, size_t size, Error *error) {
    if (stream->available > 0) return true;
    Buffer input = {.bytes = stream->input, .size = size};
    bool ok = read_file(stream, &input, error);
    stream->next = stream->input;
    stream->available = input.filled;
    return ok;
}

static void consume(Stream *stream, size_t count) {
    stream->next += count;
    stream->available -= count;
}

void stream_skip(Stream *stream, size_t count) {
    assert(stream_is_between_members(stream));
    consume(stream, count);
    stream->members_end = stream_consumed(stream);
}

static bool damaged(const Stream *stream, const char *cause, Error *error) {
    return error_input(error, "%s: the %s data is damaged near byte %llu: %s", stream->name,
                       stream->compression == STREAM_GZIP ? "gzip" : "zstd",
                       (unsigned long long)stream_consumed(stream), cause);
}

static bool read_plain(Stream *stream, Buffer *output, Error *error) {
    output->filled = MIN(stream->available, output->size);
    memcpy(output->bytes, stream->next, output->filled);
    consume(stream, output->filled);
    bool ok = read_file(stream, output, error);
    stream->unchecked += output->filled;
    return ok;
}

// ISA-L leaves the wide registers in use, which makes SSE code after it, such as xxHash, five times slower.
static void release_wide_registers(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx")) __asm__ volatile("vzeroupper");
#endif
}

static bool step_gzip(Stream *stream, Buffer *output, Error *error) {
    struct inflate_state *state = stream->gzip;
    if (stream->gzip_place == GZIP_BETWEEN_MEMBERS) {
        // Like gzip itself, accept the zeros with which tapes and some copy tools pad a file.
        while (stream->available > 0 && *stream->next == 0) consume(stream, 1);
        if (stream->available == 0) return true;
        if (*stream->next != 0x1f) return damaged(stream, "other bytes follow its end", error);
        isal_inflate_reset(state);
        state->crc_flag = ISAL_GZIP_NO_HDR_VER;
        isal_gzip_header_init(&stream->gzip_header);
        stream->gzip_place = GZIP_IN_HEADER;
    }
    uint32_t room = (uint32_t)MIN(output->size - output->filled, (size_t)LARGEST_STEP);
    state->next_in = (uint8_t *)stream->next;
    state->avail_in = (uint32_t)stream->available;
    state->next_out = output->bytes + output->filled;
    state->avail_out = room;
    // The header is read apart because isal_inflate forgets its flags when it spans two inputs.
    bool in_header = stream->gzip_place == GZIP_IN_HEADER;
    int status = in_header ? isal_read_gzip_header(state, &stream->gzip_header) : isal_inflate(state);
    release_wide_registers();
    consume(stream, stream->available - state->avail_in);
    output->filled += room - state->avail_out;
    if (status == ISAL_INCORRECT_CHECKSUM) return damaged(stream, "the checksum does not match", error);
    if (status < 0) return damaged(stream, in_header ? "bad header" : "bad compressed block", error);
    if (in_header && status == ISAL_DECOMP_OK) stream->gzip_place = GZIP_IN_BODY;
    if (state->block_state == ISAL_BLOCK_FINISH) stream->gzip_place = GZIP_BETWEEN_MEMBERS;
    return true;
}

static bool step_zstd(Stream *stream, Buffer *output, Error *error) {
    if (stream->available == 0 && !stream->zstd_in_frame) return true;
    ZSTD_inBuffer in = {.src = stream->next, .size = stream->available};
    ZSTD_outBuffer out = {.dst = output->bytes, .size = output->size, .pos = output->filled};
    size_t status = ZSTD_decompressStream(stream->zstd, &out, &in);
    consume(stream, in.pos);
    output->filled = out.pos;
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
        return error_environment(error, "%s: not enough memory to unpack it", stream->name);
    if (ZSTD_isError(status)) return damaged(stream, ZSTD_getErrorName(status), error);
    stream->zstd_in_frame = status != 0;
    return true;
}

bool stream_is_between_members(const Stream *stream) {
    return stream->compression == STREAM_GZIP ? stream->gzip_place == GZIP_BETWEEN_MEMBERS
                                              : stream->compression == STREAM_ZSTD && !stream->zstd_in_frame;
}

// A trailer ends with the unpacked size, whose high bytes are often zeros.
static bool admit_zeros_of_trailer(Stream *stream) {
    if (stream->read_limit != stream->zeros_start || stream->gzip_place != GZIP_IN_BODY ||
        stream->gzip->block_state != ISAL_CHECKSUM_CHECK)
        return false;
    stream->read_limit += GZIP_TRAILER_SIZE;
    stream->file_ended = false;
    return true;
}

static bool read_packed(Stream *stream, Buffer *output, bool stops_at_member, Error *error) {
    bool gzip = stream->compression == STREAM_GZIP;
    while (output->filled < output->size && !stream->truncated) {
        if (!refill(stream, INPUT_SIZE, error)) return false;
        bool starved = stream->available == 0;
        size_t before = output->filled;
        bool was_in_member = !stream_is_between_members(stream);
        bool ok = (gzip ? step_gzip : step_zstd)(stream, output, error);
        stream->unchecked += output->filled - before;
        if (!ok) return false;
        if (stream_is_between_members(stream) && (was_in_member || output->filled > before)) {
            stream->members_end = stream_consumed(stream);
            stream->unchecked = 0;
        }
        // The libraries hold some output back, so the end is a step with neither input nor output.
        if (starved && output->filled == before) {
            if (admit_zeros_of_trailer(stream)) continue;
            stream->truncated = !stream_is_between_members(stream);
            break;
        }
        if (stops_at_member && output->filled > 0 && stream_is_between_members(stream)) break;
    }
    return true;
}

static StreamCompression recognise(const uint8_t *magic, size_t size) {
    if (size >= 2 && magic[0] == 0x1f && magic[1] == 0x8b) return STREAM_GZIP;
    if (size < MAGIC_SIZE) return STREAM_PLAIN;
    uint32_t word = magic[0] | magic[1] << 8 | magic[2] << 16 | (uint32_t)magic[3] << 24;
    // pzstd opens its files with a skippable frame.
    bool skippable = (word & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
    return word == ZSTD_MAGICNUMBER || skippable ? STREAM_ZSTD : STREAM_PLAIN;
}

const char *stream_name_of(const char *path) {
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

// Takes the stream over, and closes it on failure.
static Stream *start(Stream *stream, const char *name, Error *error) {
    stream->name = memory_copy_text(name);
    stream->read_limit = UINT64_MAX;
    stream->input = memory_resize(NULL, INPUT_SIZE, 1);
    if (!refill(stream, MAGIC_SIZE, error)) {
        stream_close(stream);
        return NULL;
    }
    stream->compression = recognise(stream->next, stream->available);
    if (stream->compression == STREAM_GZIP) {
        stream->gzip = memory_new(1, sizeof *stream->gzip);
        isal_inflate_init(stream->gzip);
    } else if (stream->compression == STREAM_ZSTD) {
        stream->zstd = ZSTD_createDCtx();
        if (!stream->zstd) memory_exhausted(ZSTD_DStreamInSize());
        ZSTD_DCtx_setParameter(stream->zstd, ZSTD_d_windowLogMax, ZSTD_LARGEST_WINDOW_LOG);
    }
    return stream;
}

Stream *stream_open(const char *path, Error *error) {
    bool standard_input = strcmp(path, "-") == 0;
    int file = standard_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        error_errno(error, "cannot open %s", path);
        return NULL;
    }
    Stream *stream = memory_new(1, sizeof *stream);
    stream->file = file;
    stream->owns_file = !standard_input;
    struct stat status;
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode)) stream->file_size = (uint64_t)status.st_size;
    // With a larger pipe, its writer and its reader wait for each other less often.
    else
        os_enlarge_pipe(file);
    return start(stream, stream_name_of(path), error);
}

Stream *stream_open_source(const char *name, StreamSource source, Error *error) {
    Stream *stream = memory_new(1, sizeof *stream);
    stream->source = source;
    stream->file = -1;
    return start(stream, name, error);
}

void stream_close(Stream *stream) {
    if (!stream) return;
    if (stream->owns_file) close(stream->file);
    ZSTD_freeDCtx(stream->zstd);
    free(stream->gzip);
    free(stream->input);
    free(stream->name);
    free(stream);
}

static bool read_into(Stream *stream, Buffer output, bool stops_at_member, size_t *count, Error *error) {
    bool ok = stream->failure.kind == ERROR_NONE &&
              (stream->compression == STREAM_PLAIN
                   ? read_plain(stream, &output, &stream->failure)
                   : read_packed(stream, &output, stops_at_member, &stream->failure));
    *count = output.filled;
    if (!ok) *error = stream->failure;
    return ok;
}

bool stream_read(Stream *stream, void *buffer, size_t size, size_t *count, Error *error) {
    return read_into(stream, (Buffer){buffer, size, 0}, false, count, error);
}

bool stream_read_member(Stream *stream, void *buffer, size_t size, size_t *count, Error *error) {
    return read_into(stream, (Buffer){buffer, size, 0}, true, count, error);
}

bool stream_seek(Stream *stream, uint64_t offset, Error *error) {
    assert(stream->compression == STREAM_PLAIN || stream_is_between_members(stream));
    stream->file_offset = stream->members_end = offset;
    stream->available = 0;
    stream->file_ended = false;
    return lseek(stream->file, (off_t)offset, SEEK_SET) >= 0 ||
           error_input(error, "%s has no byte %llu", stream->name, (unsigned long long)offset);
}

void stream_end_at_zeros(Stream *stream, uint64_t offset) {
    stream->zeros_start = stream->read_limit = MAX(offset, stream->file_offset);
}

uint64_t stream_unchecked_bytes(const Stream *stream) {
    return stream->unchecked;
}

uint64_t stream_count_rest(Stream *stream) {
    Error ignored;
    if (stream->file_size) return stream->file_size - MIN(stream->members_end, stream->file_size);
    do stream->available = 0;
    while (refill(stream, INPUT_SIZE, &ignored) && stream->available > 0);
    return stream->file_offset - stream->members_end;
}

bool stream_peek(Stream *stream, size_t wanted, const uint8_t **bytes, size_t *count, Error *error) {
    memmove(stream->input, stream->next, stream->available);
    stream->next = stream->input =
        memory_resize(stream->input, MAX(MAX(wanted, stream->available), INPUT_SIZE), 1);
    Buffer input = {stream->input, wanted, stream->available};
    bool ok = read_file(stream, &input, error);
    *bytes = input.bytes;
    *count = stream->available = input.filled;
    return ok;
}

bool stream_unpack_gzip(const uint8_t *packed, size_t packed_size, void *buffer, size_t size) {
    struct inflate_state state;
    isal_inflate_init(&state);
    Stream stream = {
        .name = "", .compression = STREAM_GZIP, .next = packed, .available = packed_size, .gzip = &state};
    Buffer output = {buffer, size, 0};
    Error ignored;
    // A full buffer is not the end, since a trailer or an empty member may follow.
    for (size_t before = SIZE_MAX; stream.available > 0 && stream.available != before;) {
        before = stream.available;
        if (!step_gzip(&stream, &output, &ignored)) return false;
    }
    return stream.available == 0 && output.filled == size && stream_is_between_members(&stream);
}

const char *stream_name(const Stream *stream) {
    return stream->name;
}

StreamCompression stream_compression(const Stream *stream) {
    return stream->compression;
}

uint64_t stream_consumed(const Stream *stream) {
    return stream->file_offset - stream->available;
}

uint64_t stream_file_size(const Stream *stream) {
    return stream->file_size;
}

bool stream_truncated(const Stream *stream) {
    return stream->truncated || stream->source_truncated;
}

char *stream_read_whole(const char *path, size_t most, const char *what, size_t *size, Error *error) {
    enum { STEP_BYTES = 256 * 1024 };
    Stream *stream = stream_open(path, error);
    ARRAY(char) text = {0};
    bool ok = stream != NULL;
    for (size_t count = STEP_BYTES; ok && count == STEP_BYTES; text.count += count) {
        ARRAY_RESERVE(&text, STEP_BYTES + 1);
        ok = stream_read(stream, text.items + text.count, STEP_BYTES, &count, error) &&
             (text.count + count <= most || error_input(error, "%s is too large for %s: the limit is %s",
                                                        stream_name(stream), what, text_bytes(most).text));
    }
    ok = ok && (!stream_truncated(stream) || error_input(error, "%s is cut off", stream_name(stream)));
    stream_close(stream);
    if (!ok) {
        free(text.items);
        return NULL;
    }
    text.items[ *size = text.count] = '\0';
    return text.items;
}
