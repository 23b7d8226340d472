// The shape of a level over a run. docs/gc-logs.md gives the method.
#pragma once

#include "analyzer/gclog/timeline.h"

typedef struct {
    const GcTimeline *timeline;
    GcLevel level;
    GcPoint last;   // The last measured point, which thinning may have dropped. Its bytes may be unknown.
    GcPoint cutoff; // The last that counts: where the space ran out, or else `last`.
    bool exhausted; // The space ran out, so that a level which stops rising has only met the ceiling.
    bool timed, from_jvm_start;
    double allocated; // By the whole run.
    bool allocated_more;
    int64_t peak, limit;
    double start, end; // Of the run.
} GcTrendInput;

GcTrend gc_trend_of(const GcTrendInput *input, Arena *arena);
