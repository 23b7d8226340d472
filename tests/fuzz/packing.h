// What the fuzzers of packed dumps share.
#pragma once

#include "base/memory.h"
#include "base/stream.h"
#include "hprof/file.h"

typedef ARRAY(uint8_t) Bytes;

void bytes_add(Bytes *bytes, const void *more, size_t count);
// Adds a dump's header and then filler, in which no two places look alike but which packs very well.
void bytes_add_filler(Bytes *bytes, size_t count);
// Adds one gzip member or zstd frame. Data that does not pack is stored as it is.
void bytes_add_packed(Bytes *bytes, StreamCompression compression, const uint8_t *plain, size_t count);

// Opens FUZZ_DUMP, with FUZZ_INPUT as its seek table. It aborts on any failure but bad input.
HprofFile *packing_open(bool wants_little, unsigned threads);
// Reads as much of that as the file has, and aborts on any failure but bad input. Bytes must be `expected`,
// unless that is NULL.
bool packing_read(const HprofFile *file, uint64_t offset, size_t count, const Bytes *expected);
