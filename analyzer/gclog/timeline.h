// A run's course in bounded memory: stretches of equal length, which merge in pairs as the run grows.
#pragma once

#include "analyzer/gclog/summary.h"
#include "base/memory.h"

// A chart needs more than a trend, since its reader zooms in.
enum { GC_TREND_STRETCHES = 1024, GC_CHART_STRETCHES = 16384 };

typedef enum { GC_LEVEL_HEAP, GC_LEVEL_METASPACE, GC_LEVEL_COUNT } GcLevel;

typedef struct {
    GcSample sample;
    // The lowest point of each level, by GcPoint.measured. One whose bytes are unknown is absent.
    GcPoint lowest[GC_LEVEL_COUNT][2];
} GcStretch;

// `{0}` is an empty one, and free(timeline.stretches.items) releases it.
typedef struct {
    ARRAY(GcStretch) stretches; // Only those in which something happened.
    double width;
} GcTimeline;

// Samples come in the order of time.
void gc_timeline_add_sample(GcTimeline *timeline, GcSample sample, size_t most_stretches);
// The point has the time of an earlier sample.
void gc_timeline_add_point(GcTimeline *timeline, GcLevel level, GcPoint point);
