// Offers each line to the dialects, the last successful one first.
#pragma once

#include "analyzer/gclog/blocks.h"
#include "analyzer/gclog/dialect.h"
#include "analyzer/gclog/output.h"
#include "analyzer/gclog/recording.h"

enum { GC_DIALECT_COUNT = 4 };

// It must not move once it has started.
typedef struct {
    GcOutput output;
    void *states[GC_DIALECT_COUNT];
    GcRecording recording;
    size_t current;
    bool counts_down; // The lines come last first, and so do their numbers.
} GcReader;

void gc_reader_start(GcReader *reader, GcSink sink, GcReadNotes *notes, Error *error);
// Each stops early once the output has had `enough` events. A file is read from its current block on.
bool gc_reader_read_text(GcReader *reader, GcText text, uint64_t enough);
bool gc_reader_read_file(GcReader *reader, GcBlocks *blocks, uint64_t enough);
// Passes on the events that were waiting for further lines.
void gc_reader_flush(GcReader *reader);
void gc_reader_destroy(GcReader *reader);
