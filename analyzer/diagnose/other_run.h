// A service that died has usually been restarted, so the GC log beside its dump may be the next run's.
#pragma once

#include "analyzer/gclog/summary.h"
#include "analyzer/heap/heap.h"

// What a dump tells about the run that wrote it. A figure that it does not tell is 0.
typedef struct {
    double date;                    // Seconds since 1970.
    double heap_limit;              // Bytes. It may leave out a survivor space.
    uint64_t live_bytes, all_bytes; // Strongly reachable, and with the garbage.
    bool ran_out;                   // The dump was written for an OutOfMemoryError.
} DumpedRun;

// Takes from the dump all but the limit, which is the caller's estimate.
DumpedRun other_run_figures(const Heap *heap, double heap_limit);
// What shows that the log is not of the run that wrote the dump, or NULL. It lives in the arena.
const char *other_run_sign(const GcSummary *log, DumpedRun dump, Arena *arena);
