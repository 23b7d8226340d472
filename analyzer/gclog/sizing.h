// The heap, container limit and collector that would suit the run in a summary. docs/gc-logs.md has the
// model.
#pragma once

#include "analyzer/gclog/summary.h"

// A service that ran for fewer seconds may not have met its peak load.
enum { GC_TELLING_RUN = 600 };

// What the size rests on, or why there is none.
typedef enum {
    GC_SIZING_STEADY,    // The live data does not rise.
    GC_SIZING_FINITE,    // It rose until the JVM ended, so the size fits a job that is no longer.
    GC_SIZING_RISING,    // It still rises.
    GC_SIZING_EXHAUSTED, // Memory ran out, so the need is unknown.
    GC_SIZING_TOO_LITTLE // Too few collections, or none with sizes and times.
} GcSizingBasis;

typedef struct {
    GcSizingBasis basis;
    // These are known only for the first two.
    int64_t live;       // The most that survived.
    bool is_live_exact; // Otherwise it is an upper bound.
    int64_t heap, container;
    double throughput; // Expected with that heap.

    const char *collector; // One that would serve better, or NULL.
    const char *flags, *reason;
} GcSizing;

// The reason lives in the arena.
GcSizing gc_sizing(const GcSummary *summary, Arena *arena);

// "steady", "finite", "rising", "exhausted" or "too_little"
const char *gc_sizing_basis_name(GcSizingBasis basis);
