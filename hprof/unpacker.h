// With a seek table, unpacks each stretch of a dump when it is first read. So none is unpacked twice, in
// whatever order they are asked for.
#pragma once

#include "hprof/file.h"

// Sets the file's size from its seek table. NULL if there is none that fits.
Unpacker *unpacker_open(HprofFile *file, HprofAccess access);
// Accepts NULL.
void unpacker_close(Unpacker *unpacker);
// Whether the table turned out not to fit, and was removed. Accepts NULL.
bool unpacker_gave_up(const Unpacker *unpacker);
// Makes those bytes readable in the file's copy, and all from there to `*ready_end`. Threads may
// share the unpacker.
bool unpacker_provide(Unpacker *unpacker, uint64_t offset, size_t size, uint64_t *ready_end, Error *error);
