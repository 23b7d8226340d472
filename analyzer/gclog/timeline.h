// A run's course in bounded memory: stretches of equal length, which merge in pairs as the run grows.
#pragma once

#include "analyzer/gclog/summary.h"
#include "base/memory.h"

typedef enum { GC_LEVEL_HEAP, GC_LEVEL_METASPACE, GC_LEVEL_COUNT } GcLevel;

typedef struct {
    double time; // Of its first sample.
    // The lowest point of each level, by GcPoint.measured. One whose bytes are unknown is absent.
    GcPoint lowest[GC_LEVEL_COUNT][2];
} GcStretch;

// `{0}` is an empty one. Both arrays have only the stretches in which something happened.
typedef struct {
    ARRAY(GcStretch) stretches; // For trends.
    ARRAY(GcSample) samples;    // For charts, which need shorter stretches since their readers zoom in.
    double stretches_per_second, samples_per_second;
} GcTimeline;

// Samples come in the order of time.
void gc_timeline_add_sample(GcTimeline *timeline, const GcSample *sample);
// The point has the time of an earlier sample.
void gc_timeline_add_point(GcTimeline *timeline, GcLevel level, const GcPoint *point);
void gc_timeline_destroy(GcTimeline *timeline);
