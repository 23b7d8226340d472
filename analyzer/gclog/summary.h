// What GC logs show: figures, the live floor with its trend, and findings. Plain data; nothing prints.
//
// Sizes are bytes, times are seconds and shares run from 0 to 1. What the log does not tell is GC_UNKNOWN in
// an integer and NAN in a double. Totals cover all JVM runs in the input; GcRun describes one of them.
#pragma once

#include "analyzer/gclog/read.h"
#include "base/arena.h"

typedef struct {
    double time;      // As in GcEvent. In a log without times, the number of the collection.
    double allocated; // By the run up to here.
    int64_t bytes;
    // True if the old generation was just collected. Otherwise the point is what a young collection left: an
    // upper bound, kept only where a later old collection showed that it was not garbage.
    bool measured;
    // True after a full collection, and for ZGC's own count. What G1, CMS and Shenandoah leave after a
    // concurrent cycle is measured but still an upper bound: it holds garbage that they spared or did not
    // see.
    bool exact;
    double running; // The time outside pauses.
} GcPoint;

typedef enum {
    GC_SHAPE_UNKNOWN, // Too few floors, too little allocation between them, or a rise too uneven to call.
    GC_SHAPE_PLATEAU, // Shown not to rise late in the run, and not for want of room. It may fall or swing.
    GC_SHAPE_CLIMB,   // Rises through much of the run after start-up, and still does at its end.
    GC_SHAPE_SPIKE,   // Most of the rise after start-up comes at the end.
} GcShape;

// How a level moves over a run. Start-up, a final thrash and whatever follows that are left out of its
// shape and slope.
typedef struct {
    GcPoint *points; // In order; thinned to about a thousand.
    size_t count, measured_count;
    GcShape shape;
    double slope;      // Bytes a second: of the rise for a climb or spike, else of the run after its warm-up.
    double fit;        // The share of the variation that this line explains.
    GcPoint line[2];   // Its ends.
    double rise_time;  // When the rise began,
    double rise_end;   // and when it had all but reached its top.
    double rise_share; // The share of the run's time between the two.
    double rise_survival; // The share of what was allocated during the rise that stayed.
    int64_t base;         // The level before the rise or spike, after start-up.
    int64_t end;          // The last level or, where the space ran out, the highest from then on.
    int64_t peak;
    // How often it fell by half from near its peak: a batch ended, or soft references went.
    uint64_t recoveries;
    int64_t recovered_to; // The lowest level of the last of those falls.
    int64_t limit;        // The maximum heap or metaspace size.
    double time_left;     // From the end of the run until a climb reaches the limit.

    // The last collection of start-up, which is the first steep load. Its bytes are unknown if the log begins
    // later, or if no such step stands out. The load may have gone on until the next collection, which left
    // `startup_most`, so what was loaded is no larger than that.
    GcPoint startup;
    int64_t startup_most;
    GcPoint final; // The point of `end`. Unless it is exact, the true floor may be lower.
    // From the end of start-up, or else from the first point, to `final`: how much the floor gained, which
    // may be negative, and the share of the allocation that this is. Both are NAN unless `final` is measured.
    double later_rise, later_survival;
    size_t later_measured; // How many of the points after start-up are measured.
    GcPoint plateau_start; // The first of the points that prove a plateau.
} GcTrend;

// A stretch of a run, for charts.
typedef struct {
    double time;
    int64_t heap_before; // The highest.
    int64_t heap_after;  // The lowest.
    double pause_max;
} GcSample;

// What a run's collections cost, by how that depends on the heap's size. Those that tools asked for are left
// out.
typedef struct {
    uint64_t collections, cycles;
    double young_time, old_time; // In pauses.
    double fixed_time;           // In pauses for System.gc() or metaspace, which no heap avoids.
    double cycle_time, longest_full;
    double capacity_sum; // Of the heap's size at each collection.
    int64_t most_left;   // By any collection.
} GcCost;

typedef struct {
    int64_t number;
    GcJvm jvm;
    bool timed; // False if the log has no times, and collections are counted in their place.
    double start, end, start_date;
    double birth_date, exit_date; // When the JVM itself started and ended.
    bool has_exit;
    bool is_recorded; // Its collections come from a flight recording.
    // The least and the most that a collection for a heap dump left.
    int64_t least_dumped, most_dumped;
    int64_t heap_max; // As the log states it, or else the largest capacity seen.
    GcTrend floor, metaspace;
    double allocated;
    bool allocated_more; // The log leaves out what was allocated during concurrent cycles.
    double survival;     // The share of all allocation that is still there at the end.
    // With back-to-back full collections that free little, after which little more was allocated. An error
    // that unwound may have emptied the heap since.
    bool ends_in_thrash;
    // With thrash, an out-of-memory event for the heap, or a full collection straight after another that
    // frees nothing more, which is what a JVM does before it throws. With a low floor, one request was too
    // large.
    bool ends_exhausted;
    double thrash_time;       // When that thrash began.
    bool metaspace_exhausted; // The JVM made its last attempt to find metaspace.
    bool out_of_memory;       // The log itself says so, which few collectors do.
    GcEvent failure;          // The last out-of-memory event, if so.
    GcCost cost;
    GcSample *samples;
    size_t sample_count;
} GcRun;

// What to call the run's file in a sentence.
static inline const char *gc_run_source(const GcRun *run) {
    return run->is_recorded ? "flight recording" : "GC log";
}

typedef struct {
    GcLabel name;
    uint64_t count;
    double total, max;
} GcTally;

typedef struct {
    GcTally *items; // The largest total first.
    size_t count;
} GcTallies;

enum { GC_PAUSE_RANGES = 9 };

typedef struct {
    double below; // It starts where the range before it ends.
    uint64_t count;
    double total;
} GcPauseRange;

// Of the pauses whose CPU times the log gives.
typedef struct {
    uint64_t pauses;
    double user, system, paused;
} GcCpuTimes;

typedef struct {
    int64_t peak, peak_after, capacity; // The highest of each over all events.
} GcSpaceFigures;

typedef enum { GC_NOTE, GC_WARNING, GC_CRITICAL } GcSeverity;

typedef struct {
    const char *kind; // A stable name, such as "rising_floor".
    const char *title;
    GcSeverity severity;
    uint64_t count;    // Of the events that show it.
    int64_t run;       // Where it first shows,
    double time, date; // and when.
    const char *evidence, *advice;
} GcFinding;

typedef struct {
    GcLabel collector; // "unknown" if nothing in the log tells.
    uint64_t runs, pauses, full_gcs, concurrent_cycles, stalls;
    double elapsed, throughput; // Unknown in a log without times, and throughput in one without pauses.
    double pause_total, pause_max, stall_total;
    double pause_p50, pause_p90, pause_p99, pause_p999; // Real pauses, within 0.1% of the exact rank's.
    GcPauseRange pause_ranges[GC_PAUSE_RANGES];
    GcCpuTimes cpu;
    GcTallies by_kind, by_cause;
    GcEvent *long_pauses; // The longest tenth, and a hundred at most; the longest first.
    size_t long_pause_count;
    GcTallies by_phase; // The time of the longest phase of each of those.
    double allocated, allocation_rate, promoted, promotion_rate;
    bool allocated_more; // As in GcRun, for any run.
    GcSpaceFigures heap, young, old, humongous, metaspace;
    // The last run that ended in trouble, or else the longest.
    GcRun run;
    GcFinding *findings; // The most severe first.
    size_t finding_count;
    GcReadNotes notes;
    Arena arena;
} GcSummary;

// Accepts NULL.
void gc_summary_destroy(GcSummary *summary);

// "unknown", "plateau", "climb" or "spike"
const char *gc_shape_name(GcShape shape);
// "note", "warning" or "critical"
const char *gc_severity_name(GcSeverity severity);
