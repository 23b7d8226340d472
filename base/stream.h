// Reads a file, a pipe or standard input from start to end, unpacking gzip and zstd on the way.
//
// The compression is recognised by its magic bytes, never by the name. Several members or frames in a row
// read as one. A compressed stream that is cut off is not an error: it delivers what it has and then says
// that it was truncated. One that is damaged is an error that gives the offset.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct Stream Stream;

typedef enum { STREAM_PLAIN, STREAM_GZIP, STREAM_ZSTD } StreamCompression;

// The path "-" is standard input. Returns NULL on failure.
Stream *stream_open(const char *path, Error *error);

// Bytes that come from somewhere else than a file. `read` sets `*count` to 0 only at their end, and then sets
// `*is_truncated` if that came too early.
typedef struct {
    bool (*read)(void *context, void *buffer, size_t size, size_t *count, bool *is_truncated, Error *error);
    void *context;
} StreamSource;

// The stream is like one over a pipe. Returns NULL on failure.
Stream *stream_open_source(const char *name, StreamSource source, Error *error);
// Accepts NULL.
void stream_close(Stream *stream);

// Fills `buffer` and sets `*count`, which is below `size` only at the end of the data. On failure `*count`
// is what was unpacked before the fault showed, and later calls fail too. Buffers of 256 KiB or more are the
// fastest.
bool stream_read(Stream *stream, void *buffer, size_t size, size_t *count, Error *error);

// All of a small file, with a NUL after its `*size` bytes; release it with free(). Returns NULL on failure,
// and for more than `most` bytes, which the message calls too large for `what`.
char *stream_read_whole(const char *path, size_t most, const char *what, size_t *size, Error *error);

// The path, or "standard input": what messages call it.
const char *stream_name(const Stream *stream);
const char *stream_name_of(const char *path);
StreamCompression stream_compression(const Stream *stream);
// The bytes of the file itself, packed if it is compressed, that reading has used so far.
uint64_t stream_consumed(const Stream *stream);
// The size of the file itself, or 0 for a pipe.
uint64_t stream_file_size(const Stream *stream);
// True once reading has met the end of the file in the middle of a gzip member or zstd frame.
bool stream_truncated(const Stream *stream);

// ---- Going back to a place in a packed file, without unpacking what lies before it.

// Like stream_read, but it also stops where a gzip member or zstd frame ends. Only at the end is `*count` 0.
bool stream_read_member(Stream *stream, void *buffer, size_t size, size_t *count, Error *error);
bool stream_is_between_members(const Stream *stream);

// Moves a plain file's stream to any offset, or a packed one that was just opened to the start of a member.
bool stream_seek(Stream *stream, uint64_t offset, Error *error);

// ---- Saving what can be saved of a damaged file.

// Makes a stream that was just opened end at that offset, where the file's last run of zeros starts: an
// unpacker would take the zeros for data. It still uses those that a gzip trailer ends with.
void stream_end_at_zeros(Stream *stream, uint64_t offset);
// How many of the bytes delivered so far came after the last whole member, and so have passed no checksum.
uint64_t stream_unchecked_bytes(const Stream *stream);
// The bytes of the file itself after its last whole member. This reads a pipe to its end, so ask it last.
uint64_t stream_count_rest(Stream *stream);

// ---- Unpacking gzip members apart from their stream, and so on any thread.

// Shows the next bytes of the file itself, until the stream is next used: `wanted` or more, unless it ends.
bool stream_peek(Stream *stream, size_t wanted, const uint8_t **bytes, size_t *count, Error *error);
// Between members, passes over whole ones that were shown.
void stream_skip(Stream *stream, size_t count);
// Whether `packed` is nothing but whole, sound members that come to exactly `size` bytes.
bool stream_unpack_gzip(const uint8_t *packed, size_t packed_size, void *buffer, size_t size);
