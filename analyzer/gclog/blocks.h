// A log file as blocks of whole lines, however it was compressed or encoded.
#pragma once

#include "analyzer/gclog/scan.h"
#include "base/stream.h"

typedef struct {
    Stream *stream;
    GcText text;   // The current block: empty at the end of the file.
    char line_end; // What ends a line in this file.
    // The rest is private.
    char *buffer;
    size_t filled;
    int low_byte; // Which byte of a UTF-16 unit holds ASCII, or -1 in other encodings.
    bool ended;
} GcBlocks;

// Opens the file and reads its first block. Close it whether or not this succeeds.
bool gc_blocks_open(GcBlocks *blocks, const char *path, Error *error);
// A line longer than a block, which no collector writes, comes in pieces.
bool gc_blocks_next(GcBlocks *blocks, Error *error);
void gc_blocks_close(GcBlocks *blocks);
