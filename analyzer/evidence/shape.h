// The shape of one series. docs/evidence.md gives the method. A GC log's floor has its own (gclog/trend.h),
// which can also use what was allocated between the points; these have nothing but time.
#pragma once

#include "analyzer/evidence/measurements.h"

typedef enum {
    TREND_UNKNOWN, // Too few points, or only upper bounds that rise.
    TREND_LEVEL,   // It has not risen to speak of. It may fall or swing.
    TREND_SETTLED, // It rose, and has stopped: a warm-up, or a cache that is full.
    TREND_SLOWING, // It still rises, but ever more slowly.
    TREND_ROSE,    // It is higher at the end, but the points do not show a steady rise.
    TREND_CLIMB,   // It rises steadily, and still does at the end.
    TREND_SHAPE_COUNT
} TrendShape;

extern const char *const TREND_SHAPE_NAMES[TREND_SHAPE_COUNT];

typedef struct {
    TrendShape shape;
    size_t count;     // of the points that were weighed
    SourceKind kind;  // of their sources
    bool has_garbage; // They are upper bounds.
    double first, last;
    double seconds;          // between those two; NAN if only their order is known
    double end_date;         // of the last; NAN unless a source states it
    double late_gain;        // after the first third, which may be a warm-up
    double swing;            // the deepest fall in that part
    double rate;             // a second, in that later part; NAN if unknown
    double limit, time_left; // 0 and NAN if unknown
} Trend;

static inline double trend_gain(const Trend *trend) {
    return trend->last - trend->first;
}

// Sources measure in their own ways and on their own clocks, so only points of one kind are compared. This
// returns the most telling kind, in the arena.
Series shape_comparable(const Series *series, const Source *sources, Arena *arena);
// The points are comparable. A lone one may have a baseline. A smaller rise than `least_rise` is none.
Trend shape_of(const Series *series, const Source *sources, double least_rise, double limit);
