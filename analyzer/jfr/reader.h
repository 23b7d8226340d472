// Reads a flight recording of OpenJDK 8 or later from a stream, one chunk at a time.
//
// A chunk's types and constants may follow the events that need them, so each chunk is gone through twice.
// Memory holds the constants of two chunks and a piece of one; the other pieces of a large chunk wait in a
// temporary file. The offsets in a chunk's header are never used, so one that is cut off or still being
// written reads like any other, as far as it goes.
#pragma once

#include "analyzer/jfr/value.h"
#include "base/stream.h"

typedef struct JfrReader JfrReader;

typedef struct {
    const char *type; // "jdk.GarbageCollection", or NULL for every event that has no handler of its own.
    void (*read)(void *context, JfrValue event);
} JfrHandler;

enum { JFR_SNIFF_BYTES = 8 };

bool jfr_is_recognised(const void *start, size_t count);

// `start` holds the `count` bytes that have been read from `stream` so far; they are copied. The stream must
// outlive the reader.
JfrReader *jfr_open(Stream *stream, const void *start, size_t count);
void jfr_close(JfrReader *reader);

// Sets `*chunk` to NULL after the last.
bool jfr_next_chunk(JfrReader *reader, const JfrChunk **chunk, Error *error);
// Passes on the current chunk's events in the order of the file, which is not that of time.
bool jfr_read_events(JfrReader *reader, const JfrHandler *handlers, size_t count, void *context,
                     Error *error);

// Whether a chunk so far was cut off or unfinished.
bool jfr_is_cut(const JfrReader *reader);
// Fails with the reason if the file ended before anything in it could be read.
bool jfr_check_readable(const JfrReader *reader, Error *error);
