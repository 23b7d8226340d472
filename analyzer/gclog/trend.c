#include "analyzer/gclog/trend.h"

#include "analyzer/gclog/plateau.h"
#include "analyzer/gclog/startup.h"

#include <math.h>
#include <string.h>

enum { LEAST_POINTS = 4, FIT_SLOTS = 48 };

// Shares of the run.
#define WARM_UP 0.1
#define LAST_PART 0.3
#define SPIKE_PART 0.2
// A rise counts from this size: what rounding to whole megabytes cannot explain, a share of the base and,
// unless many points lie on one line, a share of the limit.
#define LEAST_RISE_OF_BASE 0.1
#define LEAST_RISE_OF_LIMIT 0.01
#define LEAST_FIT 0.6
#define CLOSE_FIT 0.9

static void push(GcPoints *points, GcPoint point) {
    if (point.bytes != GC_UNKNOWN) points->items[points->count++] = point;
}

static GcPoints gather(const GcTrendInput *input, Arena *arena) {
    const GcTimeline *timeline = input->timeline;
    GcPoints points = {arena_new(arena, 2 * timeline->stretches.count + 2, sizeof(GcPoint)), 0};
    GcPoint kept[] = {input->cutoff, input->last}, *next_kept = kept;
    for (size_t i = 0; i < timeline->stretches.count; i++) {
        const GcPoint *lowest = timeline->stretches.items[i].lowest[input->level];
        bool measured_first = lowest[true].time < lowest[false].time;
        for (int turn = 0; turn < 2; turn++) {
            GcPoint point = lowest[turn != measured_first];
            if (point.bytes == GC_UNKNOWN) continue;
            for (; next_kept < kept + 2 && next_kept->time < point.time; next_kept++)
                push(&points, *next_kept);
            push(&points, point);
        }
    }
    for (; next_kept < kept + 2; next_kept++) push(&points, *next_kept);
    // One collection can be here twice, and then the measured point stays.
    size_t count = 0;
    for (size_t i = 0; i < points.count; i++) {
        bool repeats = count > 0 && points.items[count - 1].time == points.items[i].time;
        if (!repeats || points.items[i].measured)
            points.items[repeats ? count - 1 : count++] = points.items[i];
    }
    points.count = count;
    return points;
}

// What a young collection leaves includes dead old objects. If the next measured floor is no lower, there
// were too few of them to matter.
static GcPoints confirm(GcPoints all, Arena *arena) {
    GcPoint *end = (GcPoint *)arena_new(arena, all.count, sizeof *end) + all.count, *first = end;
    int64_t next_measured = GC_UNKNOWN;
    for (size_t i = all.count; i-- > 0;) {
        if (all.items[i].measured) next_measured = all.items[i].bytes;
        if (all.items[i].bytes <= next_measured) *--first = all.items[i];
    }
    return (GcPoints){first, (size_t)(end - first)};
}

static int compare_doubles(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

static double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

// A Theil-Sen line through the lowest point of each slot of time, so that neither outliers nor a crowd of
// collections pull it.
static void fit_line(GcPoints points, double from, GcTrend *trend) {
    GcPoint lowest[FIT_SLOTS + 1];
    size_t count = 0, pairs = 0;
    double span = points.items[points.count - 1].time - from;
    for (size_t i = 0, last_slot = 0; i < points.count && span > 0; i++) {
        GcPoint point = points.items[i];
        if (point.time < from) continue;
        size_t slot = (size_t)((point.time - from) / span * FIT_SLOTS);
        if (count == 0 || slot > last_slot)
            lowest[count++] = point;
        else if (point.bytes < lowest[count - 1].bytes)
            lowest[count - 1] = point;
        last_slot = slot;
    }
    trend->slope = trend->fit = NAN;
    if (count < 2) return;
    double values[FIT_SLOTS * (FIT_SLOTS + 1) / 2], mean = 0, variation = 0, unexplained = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            values[pairs++] = (double)(lowest[i].bytes - lowest[j].bytes) / (lowest[i].time - lowest[j].time);
    trend->slope = median(values, pairs);
    for (size_t i = 0; i < count; i++) {
        values[i] = (double)lowest[i].bytes - trend->slope * (lowest[i].time - from);
        mean += (double)lowest[i].bytes / (double)count;
    }
    double intercept = median(values, count);
    for (int end = 0; end < 2; end++)
        trend->line[end] =
            (GcPoint){.time = from + end * span,
                      .bytes = (int64_t)fmin(fmax(intercept + end * span * trend->slope, 0), 0x1p62)};
    for (size_t i = 0; i < count; i++) {
        variation += pow((double)lowest[i].bytes - mean, 2);
        unexplained += pow(values[i] - intercept, 2);
    }
    trend->fit = variation > 0 ? fmax(0, 1 - unexplained / variation) : 1;
}

// If the level was about as high before the rise, the rise is just one more of its swings.
static bool ends_above_swings(GcPoints points, double rise_time, double threshold) {
    for (size_t i = 0; i < points.count && points.items[i].time < rise_time; i++)
        if (points.items[i].measured && (double)points.items[i].bytes > threshold) return false;
    return true;
}

// Whether a true floor was as high before the last part of the run.
static bool was_reached(GcPoints points, const GcAxis *axis, double level) {
    for (size_t i = 0; i < points.count && gc_axis_place(axis, points.items[i]) < 1 - LAST_PART; i++)
        if (points.items[i].exact && (double)points.items[i].bytes >= level) return true;
    return false;
}

// When the level had all but reached its top. It may stay there for hours, if the JVM is idle or has no room.
static double time_of_top(GcPoints points, double from, int64_t base, int64_t top) {
    for (const GcPoint *point = points.items; point < points.items + points.count; point++)
        if (point->time >= from && point->bytes >= top - (top - base) / 50) return point->time;
    return from;
}

static GcPoints until(GcPoints points, double time) {
    while (points.count > 0 && points.items[points.count - 1].time > time) points.count--;
    return points;
}

// Sets the shape only for a climb or a spike. The points start with the end of start-up, if that is known.
static void find_rise(GcPoints points, const GcTrendInput *input, GcTrend *trend, Arena *arena) {
    bool has_startup = trend->startup.bytes != GC_UNKNOWN;
    // That the space ran out is evidence in itself.
    if (points.count < (has_startup && input->exhausted ? 2 : LEAST_POINTS)) return;
    GcPoints envelope = gc_points_envelope(points, arena);
    GcAxis axis = {has_startup ? trend->startup : (GcPoint){.time = input->start},
                   points.items[points.count - 1]};
    GcPoint warm = gc_points_at_place(envelope, &axis, WARM_UP);
    double base = (double)warm.bytes, top = (double)axis.to.bytes, rise = top - base;
    trend->base = warm.bytes;
    fit_line(points, warm.time, trend);
    if (rise < fmax(GC_LEAST_RISE, LEAST_RISE_OF_BASE * base)) return;
    if (rise < LEAST_RISE_OF_LIMIT * (double)input->limit &&
        !(trend->fit > CLOSE_FIT && points.count > FIT_SLOTS))
        return;

    // A spike can stand on an earlier, gentler rise, which then belongs to its base.
    if (top - (double)gc_points_at_place(envelope, &axis, 1 - SPIKE_PART).bytes > 0.6 * rise) {
        base = (double)gc_points_at_place(envelope, &axis, 1 - LAST_PART).bytes;
        rise = top - base;
    }
    // The rise's start and end are found from its middle part, which noise disturbs least.
    GcPoint low = gc_points_at_level(envelope, base + 0.2 * rise),
            high = gc_points_at_level(envelope, base + 0.8 * rise);
    double pace = (gc_axis_place(&axis, high) - gc_axis_place(&axis, low)) / 0.6;
    double began = fmax(0, gc_axis_place(&axis, low) - 0.2 * pace);
    if (began < 1.5 * WARM_UP) began = 0;
    GcPoint start = gc_points_at_place(envelope, &axis, began);
    double late_rise = top - (double)gc_points_at_place(envelope, &axis, 1 - LAST_PART).bytes;
    bool levels_off =
        !input->exhausted && (late_rise < 0.13 * rise || was_reached(points, &axis, top - 0.03 * rise));
    bool is_spike = began > 1 - LAST_PART - WARM_UP;
    GcTrend rising = *trend;
    rising.base = start.bytes;
    rising.rise_time = start.time;
    rising.rise_end = time_of_top(envelope, start.time, start.bytes, axis.to.bytes);
    if (high.allocated > low.allocated && !input->allocated_more)
        rising.rise_survival = fmin(1, 0.6 * rise / (high.allocated - low.allocated));
    if (levels_off) {
        *trend = rising;
        return;
    }
    fit_line(input->exhausted ? until(points, rising.rise_end) : points, start.time, &rising);
    if (!ends_above_swings(points, start.time, base + 0.7 * rise)) return;
    if (!is_spike && !input->exhausted && !(rising.fit >= LEAST_FIT && rising.slope > 0)) return;
    *trend = rising;
    trend->shape = is_spike ? GC_SHAPE_SPIKE : GC_SHAPE_CLIMB;
    if (!is_spike && input->limit > 0 && trend->slope > 0)
        trend->time_left =
            input->exhausted
                ? 0
                : fmax(0, ((double)input->limit - top) / trend->slope - (input->end - axis.to.time));
}

static void find_recoveries(GcPoints points, int64_t peak, GcTrend *trend) {
    if (peak <= 2 * GC_LEAST_RISE) return;
    bool high = false;
    for (const GcPoint *point = points.items; point < points.items + points.count; point++) {
        if (!point->measured) continue;
        bool recovered = high && point->bytes < peak / 2;
        trend->recoveries += recovered;
        if (recovered || point->bytes < trend->recovered_to) trend->recovered_to = point->bytes;
        high = !recovered && (high || (double)point->bytes > 0.8 * (double)peak);
    }
}

static void find_startup(GcPoints all, const GcTrendInput *input, GcTrend *trend, Arena *arena) {
    if (!input->from_jvm_start || all.count == 0) return;
    GcPoints envelope = gc_points_envelope(all, arena);
    size_t end = gc_startup_end(envelope, input->exhausted, input->timed);
    if (end == envelope.count) return;
    trend->startup = envelope.items[end];
    if (trend->startup.bytes < all.items[end].bytes) trend->startup.measured = trend->startup.exact = false;
    trend->startup_most = envelope.items[end + 1].bytes;
}

static GcPoints from_startup(GcPoints points, GcPoint startup, Arena *arena) {
    if (startup.bytes == GC_UNKNOWN) return points;
    GcPoints later = {arena_new(arena, points.count + 1, sizeof(GcPoint)), 0};
    push(&later, startup);
    for (size_t i = 0; i < points.count; i++)
        if (points.items[i].time > startup.time) push(&later, points.items[i]);
    return later;
}

// A floor at the limit cannot rise, whatever the application would have kept. The old generation is often
// only two thirds of the heap.
static bool is_pinned(const GcTrendInput *input, GcPoint last) {
    if (input->limit <= 0) return input->exhausted;
    return (double)last.bytes > (input->exhausted ? 0.6 : 0.92) * (double)input->limit;
}

static void find_plateau(GcPoints later, const GcTrendInput *input, GcTrend *trend, Arena *arena) {
    GcPoint end =
        input->exhausted ? input->cutoff : (GcPoint){.time = input->end, .allocated = input->allocated};
    GcPoints proof = gc_plateau_proof(later, end, arena);
    if (proof.count == 0) return;
    GcPoint last = proof.items[proof.count - 1];
    if (is_pinned(input, input->exhausted ? input->cutoff : last)) return;
    trend->shape = GC_SHAPE_PLATEAU;
    trend->plateau_start = proof.items[0];
    if (trend->base != GC_UNKNOWN) return;
    trend->base = gc_points_envelope(proof, arena).items[0].bytes;
    fit_line(proof, proof.items[0].time, trend);
}

static void measure_later(GcPoints later, const GcTrendInput *input, GcTrend *trend) {
    for (size_t i = trend->startup.bytes != GC_UNKNOWN; i < later.count; i++)
        trend->later_measured += later.items[i].measured;
    if (later.count < 2 || !trend->final.measured) return;
    double allocated = trend->final.allocated - later.items[0].allocated;
    trend->later_rise = (double)(trend->final.bytes - later.items[0].bytes);
    if (allocated > 0 && !input->allocated_more)
        trend->later_survival = fmin(1, fmax(0, trend->later_rise) / allocated);
}

GcTrend gc_trend_of(const GcTrendInput *input, Arena *arena) {
    const GcPoint absent = {.time = NAN, .allocated = NAN, .bytes = GC_UNKNOWN};
    GcTrend trend = {.slope = NAN,
                     .fit = NAN,
                     .rise_time = NAN,
                     .rise_end = NAN,
                     .rise_share = NAN,
                     .rise_survival = NAN,
                     .base = GC_UNKNOWN,
                     .peak = input->peak,
                     .limit = input->limit,
                     .time_left = NAN,
                     .startup = absent,
                     .startup_most = GC_UNKNOWN,
                     .final = input->last,
                     .later_rise = NAN,
                     .later_survival = NAN,
                     .plateau_start = absent};
    GcPoints all = gather(input, arena), points = confirm(all, arena),
             counted = until(points, input->cutoff.time);
    GcPoints all_counted = input->exhausted ? until(all, input->cutoff.time) : all;
    find_startup(all_counted, input, &trend, arena);
    // A few early collections of the old generation say nothing about the rest of a long run.
    if (input->exhausted || input->cutoff.time - input->start >= (input->end - input->start) / 3)
        find_rise(from_startup(counted, trend.startup, arena), input, &trend, arena);
    if (trend.shape == GC_SHAPE_UNKNOWN)
        find_plateau(from_startup(all_counted, trend.startup, arena), input, &trend, arena);
    if (trend.shape == GC_SHAPE_PLATEAU && !trend.plateau_start.measured && !input->exhausted) {
        // An upper bound cannot prove a rise, but it has ruled one out, and is all that there is to show.
        points = gc_points_envelope(all, arena);
        for (size_t i = 0; i < all.count; i++)
            if (all.items[i].measured) points.items[i] = all.items[i];
        if (trend.final.bytes == GC_UNKNOWN || trend.final.time < trend.plateau_start.time)
            trend.final = points.items[points.count - 1];
        trend.peak = MAX(trend.peak, trend.final.bytes);
    }
    if (!input->timed) trend.slope = trend.time_left = NAN;
    find_recoveries(counted, input->peak, &trend);
    for (size_t i = counted.count - (counted.count > 0); input->exhausted && i < points.count; i++)
        if (points.items[i].measured && points.items[i].bytes > trend.final.bytes)
            trend.final = points.items[i];
    trend.end = trend.final.bytes;
    // The floor may go on rising during a final thrash.
    if (input->exhausted && !isnan(trend.rise_time))
        trend.rise_end = fmax(trend.rise_end, time_of_top(points, trend.rise_time, trend.base, trend.end));
    trend.rise_share = (trend.rise_end - trend.rise_time) / (input->end - input->start);
    measure_later(from_startup(points, trend.startup, arena), input, &trend);
    trend.points = points.items;
    trend.count = points.count;
    for (size_t i = 0; i < points.count; i++) trend.measured_count += points.items[i].measured;
    return trend;
}
