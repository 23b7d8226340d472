// What happened, before asking why: whether memory ran out, which kind, and how full it was. It is plain
// data, so that all that follows from it needs no heap.
#pragma once

#include "analyzer/diagnose/observations.h"
#include "analyzer/gclog/summary.h"
#include "analyzer/knowledge/rows.h"
#include "analyzer/store/summary.h"

typedef struct {
    Summary summary;
    const Observations *seen; // of the whole dump
    const GcRun *run;         // NULL without a log
    const char *other_run;    // why a log that was given is not weighed, or NULL
    const char *other_source; // what gc_run_source() calls that log
    bool has_baseline;
    bool has_series;          // Histograms or samples have followed the heap over time.
    double heap_gain;         // since the baseline
    bool has_unified_logging; // the JVM is of version 9 or later
    uint64_t threads, platform_threads;

    Area area;    // the one that ran out, or AREA_NONE
    bool ran_out; // or is so full that it is about to
    bool was_thrown;
    bool has_failing_stack; // the dump was written for an OutOfMemoryError
    // The failing thread was enlarging an array, which needs the old one and the new one at once.
    bool was_growing;
    double strong_bytes; // the heap that no collection would give back
    // In a truncated dump with no log to make up for it, there may be much more.
    bool are_bytes_partial;
    double heap_limit;   // 0 if unknown
    bool is_limit_least; // only the objects' addresses tell it, and the heap may be larger
} Situation;

static inline double situation_seen(const Situation *situation, ObservationId id) {
    return situation->seen->of[id].value;
}

// The area of the OutOfMemoryError that the log has, or AREA_NONE. `run` may be NULL.
static inline Area situation_logged_failure(const GcRun *run) {
    return run && run->out_of_memory ? area_named(run->failure.area.text) : AREA_NONE;
}

// The log's trend for the area, or NULL.
static inline const GcTrend *situation_trend(const Situation *situation, Area area) {
    if (!situation->run) return NULL;
    return area == AREA_METASPACE ? &situation->run->metaspace
           : area == AREA_HEAP    ? &situation->run->floor
                                  : NULL;
}

// 0 if the limit is unknown.
static inline double situation_fullness(const Situation *situation) {
    return situation->heap_limit > 0 ? situation->strong_bytes / situation->heap_limit : 0;
}

// A heap that ran out while no fuller than this had room for ordinary objects.
#define ROOM_FOR_MORE 0.7
// The same, where the collector may waste up to half of it.
#define ROOM_DESPITE_WASTE 0.45

// The log ends with a heap that is full, and the dump has little of that. A thread that failed or finished a
// moment before the dump took its data with it, and the thread that the dump was written for is a bystander.
static inline bool situation_was_let_go(const Situation *situation) {
    const GcRun *run = situation->run;
    return run && run->ends_in_thrash && situation->area == AREA_HEAP && situation->summary.is_complete &&
           (double)summary_bytes(&situation->summary) < ROOM_DESPITE_WASTE * (double)run->floor.end;
}
