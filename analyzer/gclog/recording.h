// Flight recordings as a dialect of GC log: their collections become the events that the log would have had.
#pragma once

#include "analyzer/gclog/blocks.h"
#include "analyzer/gclog/output.h"
#include "analyzer/gclog/recorded.h"

// It goes on from file to file, as the chunks of a repository do. `{0}` is a new one.
typedef struct {
    GcRecorded recorded;
    bool has_begun;
    double start;       // Of the first chunk.
    double jvm_start;   // As the JVM states it, or NAN.
    double origin, end; // Of the last chunk's clock, and of that chunk.
    Error unreadable;   // Why a file gave nothing, which matters only if no other gives anything.
} GcRecording;

// `blocks` has just been opened. It stops early once the output has had `enough` events.
bool gc_recording_read(GcRecording *recording, GcOutput *output, const GcBlocks *blocks, uint64_t enough);
// Says why the recordings gave no event, and returns false.
bool gc_recording_refuse_empty(const GcRecording *recording, const char *name, Error *error);
void gc_recording_destroy(GcRecording *recording);
