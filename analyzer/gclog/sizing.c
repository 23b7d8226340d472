#include "analyzer/gclog/sizing.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

#define MB 0x1p20
#define GB 0x1p30

enum { LEAST_COLLECTIONS = 5 };
// The share of time in pauses that a larger heap is not worth lowering.
#define CHEAP 0.03

typedef struct {
    const char *name;
    double least_multiple; // The smallest heap that is safe, in live data.
    double own_share;      // Its marks, card tables and remembered sets, as a share of the heap.
    bool is_concurrent;    // It copies while the application runs.
} Collector;

// The last row is for any other.
static const Collector COLLECTORS[] = {
    {"serial", 2.5, 0.02, false}, {"parallel", 2.5, 0.06, false}, {"g1", 2.5, 0.1, false},
    {"zgc", 3, 0.1, true},        {"shenandoah", 3, 0.06, true},  {NULL, 3, 0.1, false},
};

static const Collector *collector_of(const GcSummary *summary) {
    const Collector *collector = COLLECTORS;
    while (collector->name && strcmp(collector->name, summary->collector.text) != 0) collector++;
    return collector;
}

static GcSizingBasis basis_of(const GcSummary *summary) {
    const GcRun *run = &summary->run;
    if (run->ends_exhausted || run->out_of_memory || run->metaspace_exhausted) return GC_SIZING_EXHAUSTED;
    if (!run->timed || run->cost.collections < LEAST_COLLECTIONS || run->end <= run->start)
        return GC_SIZING_TOO_LITTLE;
    if (run->floor.shape == GC_SHAPE_CLIMB || run->floor.shape == GC_SHAPE_SPIKE)
        return run->has_exit ? GC_SIZING_FINITE : GC_SIZING_RISING;
    return GC_SIZING_STEADY;
}

// Collections come as often as the free room fills. Each old one costs the same, since it handles all live
// data. A young one finds the same survivors if they are short-lived and more if they last, so its share
// falls by the square root.
static double pause_share(const GcRun *run, double live, double heap) {
    const GcCost *cost = &run->cost;
    double capacity = cost->capacity_sum / (double)cost->collections;
    double often = fmax(capacity - live, 0.1 * capacity) / (heap - live);
    double paused = cost->young_time + cost->old_time + cost->fixed_time;
    double expected = cost->young_time * sqrt(often) + cost->old_time * often + cost->fixed_time;
    return expected / (fmax(run->end - run->start - paused, 1e-3) + expected);
}

// Up to four or five steps for each doubling: 256, 320, 384, 448, 512.
static double round_up(double bytes) {
    double step = fmax(exp2(floor(log2(bytes)) - 2), 16 * MB);
    return ceil(bytes / step) * step;
}

static bool ran_short_of_room(const GcSummary *summary) {
    for (size_t i = 0; i < summary->finding_count; i++)
        if (text_has_word("full_gc_thrash allocation_stall concurrent_mode_failure evacuation_failure "
                          "promotion_failure",
                          summary->findings[i].kind))
            return true;
    return false;
}

static double least_heap(const GcRun *run, const Collector *collector, double live) {
    double heap = fmax(collector->least_multiple * live, live + 48 * MB);
    if (!collector->is_concurrent || run->cost.cycles == 0) return heap;
    // The application goes on allocating during a cycle, in bursts, and the next cycle begins before it ends.
    double cycle = run->cost.cycle_time / (double)run->cost.cycles;
    return fmax(heap, 2 * live + 4 * cycle * gc_or_zero(run->allocated) / (run->end - run->start));
}

static double heap_for(const GcSummary *summary, const Collector *collector, double live, bool is_measured) {
    const GcRun *run = &summary->run;
    double now = (double)run->heap_max, heap = least_heap(run, collector, live);
    bool was_short = ran_short_of_room(summary);
    // Too small a heap does more harm than too large a one, so a cut takes proof and goes step by step.
    bool may_shrink =
        run->floor.shape == GC_SHAPE_PLATEAU && (run->has_exit || run->end - run->start >= GC_TELLING_RUN);
    heap = round_up(fmax(heap, now * (was_short ? 1.5 : may_shrink ? 0.5 : 0)));
    double most = fmax(fmax(6 * live, 256 * MB), now);
    while (pause_share(run, live, heap) > CHEAP && round_up(heap + 1) <= most) heap = round_up(heap + 1);
    if (heap <= now) return may_shrink && heap < 0.7 * now ? heap : now;
    bool has_room = is_measured ? now >= 1.5 * live : now > live;
    return !was_short && has_room && pause_share(run, live, now) <= CHEAP ? now : heap;
}

// Compiled code and symbols grow with the classes, to about as much again as their metadata.
static double room_beside(const GcSummary *summary, const Collector *collector, double heap) {
    const double threads_and_compilers = 128 * MB, usual_metaspace = 96 * MB;
    int64_t metaspace = summary->metaspace.peak;
    return collector->own_share * heap + 2 * (metaspace > 0 ? (double)metaspace : usual_metaspace) +
           threads_and_compilers;
}

static void advise_collector(const GcSummary *summary, GcSizing *sizing, Arena *arena) {
    const GcRun *run = &summary->run;
    const char *name = summary->collector.text;
    int jdk = gc_jdk_of(&run->jvm);
    ShortText p99 = text_duration(gc_or_zero(summary->pause_p99));
    if (text_has_word("cms parnew", name) && (jdk == 0 || jdk >= 8)) {
        sizing->collector = "g1";
        sizing->flags = "-XX:+UseG1GC";
        sizing->reason = "This collector was removed in JDK 14 or before, and G1 compacts the old generation "
                         "without a full collection.";
    } else if (text_has_word("serial parallel", name) && run->cost.longest_full > 1) {
        sizing->collector = "g1";
        sizing->flags = "-XX:+UseG1GC";
        sizing->reason = arena_format(
            arena,
            "Full collections stop the application for up to %s, and a larger heap makes them rarer but no "
            "shorter. G1 collects the old generation in parts, for some throughput; a batch job can stay as "
            "it is.",
            text_duration(run->cost.longest_full).text);
    } else if (strcmp(name, "serial") == 0 && (double)run->heap_max >= GB && summary->pause_p99 > 0.2) {
        sizing->collector = "g1";
        sizing->flags = "-XX:+UseG1GC";
        sizing->reason = arena_format(arena,
                                      "Pauses reach %s (p99) on Serial's one thread. The JVM picks it in a "
                                      "container with one CPU or under "
                                      "1,792 MB; give that two CPUs or more.",
                                      p99.text);
    } else if (strcmp(name, "g1") == 0 && summary->pauses >= 100 && summary->pause_p99 > 0.25 &&
               run->cost.longest_full == 0 && (double)run->heap_max >= 4 * GB && (jdk == 0 || jdk >= 11)) {
        sizing->collector = "zgc";
        sizing->flags = jdk == 21 || jdk == 22 ? "-XX:+UseZGC -XX:+ZGenerational" : "-XX:+UseZGC";
        sizing->reason = arena_format(
            arena,
            "Pauses reach %s (p99), above G1's default goal of 200 ms. ZGC%s pauses for about a millisecond, "
            "but needs spare CPU and about half as much heap again.",
            p99.text, jdk >= 21 ? "" : ", best on JDK 21 or later,");
    }
}

GcSizing gc_sizing(const GcSummary *summary, Arena *arena) {
    const GcRun *run = &summary->run;
    GcSizing sizing = {.basis = basis_of(summary),
                       .live = GC_UNKNOWN,
                       .heap = GC_UNKNOWN,
                       .container = GC_UNKNOWN,
                       .throughput = NAN};
    if (sizing.basis > GC_SIZING_FINITE) return sizing;
    const GcTrend *floor = &run->floor;
    // A floor that was last measured during start-up says nothing of what came later.
    bool is_measured =
        floor->peak > 0 && floor->final.measured && floor->final.allocated >= run->allocated / 2;
    sizing.live = MAX(is_measured ? floor->peak : run->cost.most_left, 1);
    sizing.is_live_exact = is_measured && floor->final.exact;
    const Collector *collector = collector_of(summary);
    double live = (double)sizing.live, heap = heap_for(summary, collector, live, is_measured);
    double container = ceil((heap + room_beside(summary, collector, heap)) / (32 * MB)) * 32 * MB;
    sizing.heap = (int64_t)heap;
    sizing.container = (int64_t)container;
    if (summary->pauses > 0) sizing.throughput = 1 - pause_share(run, live, heap);
    advise_collector(summary, &sizing, arena);
    return sizing;
}

const char *gc_sizing_basis_name(GcSizingBasis basis) {
    static const char *const NAMES[] = {[GC_SIZING_STEADY] = "steady",
                                        [GC_SIZING_FINITE] = "finite",
                                        [GC_SIZING_RISING] = "rising",
                                        [GC_SIZING_EXHAUSTED] = "exhausted",
                                        [GC_SIZING_TOO_LITTLE] = "too_little"};
    return NAMES[basis];
}
