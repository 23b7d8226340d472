// Reads GC logs of any dialect into events. Memory does not grow with the size of the logs.
#pragma once

#include "analyzer/gclog/event.h"
#include "analyzer/gclog/rotation.h"
#include "base/error.h"

// A count of things that were passed over, and where the first of them is.
typedef struct {
    uint64_t count;
    char path[512]; // A file, a member of an archive, or "standard input".
    uint64_t line;  // 0 when the whole file is meant.
} GcSkipped;

typedef struct {
    GcSkipped unknown_lines;   // GC lines that were not understood.
    GcSkipped missing;         // Collections whose ids the log skips.
    GcSkipped late_starts;     // Files before which a part of their run is missing.
    GcSkipped misplaced;       // Collections that come after a later one.
    GcSkipped empty_files;     // Files with no event, among others that have some.
    GcSkipped truncated_files; // Compressed files that were cut off.
} GcReadNotes;

// Reads the files, of which "-" is standard input, oldest first whatever their order here. An event that
// they repeat is passed on once. Fails if they hold no collection at all; the sink has then received nothing.
bool gc_read(const char *const *paths, size_t count, GcSink sink, GcReadNotes *notes, Error *error);

// Adds the rotated files beside the given ones that are of the same JVM runs. The new paths live in the
// arena.
bool gc_add_rotated_files(GcPaths *paths, Arena *arena, Error *error);
