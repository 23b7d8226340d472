// The start of a file: an HPROF header, or the sign of something that people mistake for a heap dump.
#pragma once

#include "hprof/file.h"

enum { HPROF_SNIFF_BYTES = 4096 };

// Whether a file starts as a dump does.
bool hprof_header_is_recognised(const uint8_t *bytes, size_t count);
// Fills in the file's id size, dialect and time from its first `count` bytes.
bool hprof_header_read(HprofFile *file, const uint8_t *bytes, size_t count, Error *error);
