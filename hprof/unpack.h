// Gives a packed or piped dump a nameless file of plain bytes: all of them at once or, with a seek table,
// each stretch when it is first read. So no stretch is unpacked twice, in whatever order they are asked for.
#pragma once

#include "base/stream.h"
#include "hprof/file.h"

// What was read from a stream to see what it is.
typedef struct {
    const uint8_t *bytes;
    size_t count;
} AlreadyRead;

// Makes the file's descriptor.
bool unpack_begin(HprofFile *file, const char *scratch_folder, Error *error);
// Adds all of the stream to the file, and keeps its seek table as `access` says.
bool unpack_append(HprofFile *file, Stream *stream, AlreadyRead start, HprofAccess access, Error *error);

// Sets the file's size from its seek table. NULL if there is none that fits.
Unpacker *unpacker_open(HprofFile *file, HprofAccess access);
// Accepts NULL.
void unpacker_close(Unpacker *unpacker);
// Makes those bytes readable through the file's descriptor, and all from there to `*ready_end`. Threads may
// share the unpacker.
bool unpacker_provide(Unpacker *unpacker, uint64_t offset, size_t size, uint64_t *ready_end, Error *error);
