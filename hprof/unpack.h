// Fills the plain copy of a packed or piped dump, by one pass over its stream.
#pragma once

#include "base/stream.h"
#include "hprof/file.h"

// What was read from a stream to see what it is.
typedef struct {
    const uint8_t *bytes;
    size_t count;
} AlreadyRead;

// Adds all of the stream to the file, and keeps its seek table as `access` says. Damage to the stream is no
// failure, and is noted in the file.
bool unpack_append(HprofFile *file, Stream *stream, AlreadyRead start, HprofAccess access, Error *error);

// A pass that goes only as far as it is asked to, and keeps no seek table.
typedef struct UnpackPass UnpackPass;

// The stream must be at its start, and outlive the pass.
UnpackPass *unpack_pass_create(const HprofFile *file, Stream *stream, unsigned threads);
// Writes the file up to `wanted_end` at least, unless the stream ends first. `*end` is how far it is written.
bool unpack_pass_reach(UnpackPass *pass, uint64_t wanted_end, uint64_t *end, Error *error);
// Whether some of what was written failed its checksum.
bool unpack_pass_is_in_doubt(const UnpackPass *pass);
// Accepts NULL.
void unpack_pass_destroy(UnpackPass *pass);
