#include "analyzer/diagnose/series_areas.h"

#include "analyzer/diagnose/memory_areas.h"

#include <math.h>

// A crash log keeps only the last few collections, which may all be of the final second.
enum { LEAST_SECONDS = 1, LEAST_SECONDS_BEFORE_A_CRASH = 60 };

static Measured measured(Trend trend, const char *what, double bytes_each) {
    if (trend.seconds < (trend.kind == SOURCE_CRASH_LOG ? LEAST_SECONDS_BEFORE_A_CRASH : LEAST_SECONDS))
        trend.shape = TREND_UNKNOWN;
    return (Measured){.trend = trend,
                      .what = what,
                      .is_count = bytes_each > 1,
                      .gained_bytes = trend_gain(&trend) * bytes_each};
}

// The one that climbs, or else the one with more to show.
static Measured better(Measured first, Measured second) {
    const Trend *a = &first.trend, *b = &second.trend;
    if ((a->shape == TREND_CLIMB) != (b->shape == TREND_CLIMB))
        return a->shape == TREND_CLIMB ? first : second;
    return a->count == 0 || (b->shape == TREND_ROSE && a->shape != TREND_ROSE) ? second : first;
}

static Measured of_heap(const Trends *trends, bool has_floor) {
    enum { ENOUGH_POINTS = 3 };
    const Trend *totals = &trends->histograms, *floor = &trends->levels[LEVEL_HEAP_FLOOR];
    if (trends->climbing_classes.shape == TREND_CLIMB) {
        Trend trend = *totals;
        trend.shape = TREND_CLIMB;
        trend.rate = trends->climbing_classes.rate;
        trend.time_left = trend.limit > 0 ? fmax(0, trend.limit - trend.last) / trend.rate : NAN;
        if (totals->shape == TREND_CLIMB) return measured(trend, "the live heap", 1);
        trend.first = trends->climbing_classes.first;
        trend.last = trends->climbing_classes.last;
        return measured(trend, "a part of the live heap", 1);
    }
    bool are_enough = totals->count >= ENOUGH_POINTS && !totals->has_garbage;
    if (are_enough || has_floor || totals->count >= floor->count)
        return measured(*totals, totals->has_garbage ? "the heap with its garbage" : "the live heap", 1);
    return measured(*floor, "what survives collection", 1);
}

static Measured of_native(const Account *account, Arena *arena) {
    Measured other = measured(account->parts[PART_OTHER].trend,
                              account->growing_category
                                  ? arena_format(arena, "the JVM's own memory, mainly for `%s`,",
                                                 account->growing_category)
                                  : "the JVM's own memory",
                              1),
             rest = measured(account->parts[PART_UNEXPLAINED].trend,
                             "the resident memory that nothing here explains", 1);
    // The limit is the container's, which the whole process fills.
    for (Trend *trend = &other.trend; trend; trend = trend == &other.trend ? &rest.trend : NULL) {
        trend->limit = account->total.limit;
        if (trend->shape == TREND_CLIMB && trend->limit > 0)
            trend->time_left = fmax(0, trend->limit - account->total.last) / trend->rate;
    }
    return rest.gained_bytes > other.gained_bytes ? better(rest, other) : better(other, rest);
}

Measured series_of_area(const Trends *trends, Area area, bool has_floor, Arena *arena) {
    const Trend *levels = trends->levels;
    switch (area) {
    case AREA_HEAP: return of_heap(trends, has_floor);
    case AREA_METASPACE:
        return better(measured(levels[LEVEL_METASPACE], "metaspace", 1),
                      measured(levels[LEVEL_CLASSES], "the number of loaded classes", METASPACE_PER_CLASS));
    case AREA_DIRECT: return measured(trends->account.parts[PART_DIRECT].trend, "direct memory", 1);
    case AREA_THREADS: return measured(levels[LEVEL_THREADS], "the number of threads", RESIDENT_PER_THREAD);
    default: return of_native(&trends->account, arena);
    }
}
