// What was passed over while logs were read, and what kind was read.
#pragma once

#include <stdbool.h>
#include <stdint.h>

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
    GcSkipped truncated_files; // Compressed files and recordings that were cut off.
    GcSkipped recordings;      // Flight recordings beside a log, which has the same collections.
    bool is_recorded;          // The events are those of flight recordings.
} GcReadNotes;
