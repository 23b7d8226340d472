// A nameless temporary file, for text that must be read twice or backwards and cannot be where it came from.
#pragma once

#include "analyzer/gclog/scan.h"
#include "base/error.h"

// `{0}` is an empty one.
typedef struct {
    int descriptor;
    bool is_open;
    uint64_t size;
} GcScratch;

typedef struct {
    uint64_t start, end;
} GcExtent;

bool gc_scratch_append(GcScratch *scratch, GcText text, Error *error);
// Fills the buffer with all of the extent.
bool gc_scratch_read(const GcScratch *scratch, GcExtent extent, char *buffer, Error *error);
void gc_scratch_close(GcScratch *scratch);
