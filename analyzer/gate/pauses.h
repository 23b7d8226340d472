// What a budget's GC rules are held against. Taking a dump runs a full collection, which is not the
// application's doing, so those pauses are left out.
#pragma once

#include "analyzer/gclog/summary.h"

typedef struct {
    GcSummary *summary;
    double throughput; // NAN if the logs do not tell
    uint64_t full_gcs, left_out;
    double left_out_seconds;
    GcEvent longest, first_full; // blank if there is none; the longest then lasts 0
} Pauses;

// Reads the logs, and the rotated files of their runs that lie beside them.
// Release the summary with gc_summary_destroy(), also after a failure.
bool pauses_read(Pauses *pauses, const char *const *paths, size_t count, Error *error);
