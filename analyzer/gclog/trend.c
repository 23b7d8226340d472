#include "analyzer/gclog/trend.h"

#include <math.h>
#include <string.h>

enum { LEAST_POINTS = 4, FIT_SLOTS = 48 };

// Shares of the run.
#define WARM_UP 0.1
#define LAST_PART 0.3
#define SPIKE_PART 0.2
// A rise counts from this size: what rounding to whole megabytes cannot explain, a share of the base and,
// unless many points lie on one line, a share of the limit.
#define LEAST_RISE (2 << 20)
#define LEAST_RISE_OF_BASE 0.1
#define LEAST_RISE_OF_LIMIT 0.01
#define LEAST_FIT 0.6
#define CLOSE_FIT 0.9

typedef struct {
    GcPoint *items;
    size_t count;
} Points;

static void push(Points *points, GcPoint point) {
    if (point.bytes != GC_UNKNOWN) points->items[points->count++] = point;
}

static Points gather(const GcTrendInput *input, Arena *arena) {
    const GcTimeline *timeline = input->timeline;
    Points points = {arena_new(arena, 2 * timeline->stretches.count + 2, sizeof(GcPoint)), 0};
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
static Points confirm(Points all, Arena *arena) {
    GcPoint *end = (GcPoint *)arena_new(arena, all.count, sizeof *end) + all.count, *first = end;
    int64_t next_measured = GC_UNKNOWN;
    for (size_t i = all.count; i-- > 0;) {
        if (all.items[i].measured) next_measured = all.items[i].bytes;
        if (all.items[i].bytes <= next_measured) *--first = all.items[i];
    }
    return (Points){first, (size_t)(end - first)};
}

// The run as a line from 0 to 1, on which the points lie by time, by allocation, or between the two.
typedef struct {
    GcPoint from, to;
} Axis;

// Neither clock will do alone: collections stretch time as the heap fills, and an idle JVM allocates nothing.
static double place(const Axis *axis, GcPoint point) {
    double time = axis->to.time - axis->from.time, allocated = axis->to.allocated - axis->from.allocated;
    double by_time = time > 0 ? (point.time - axis->from.time) / time : 1;
    return allocated > 0 ? (by_time + (point.allocated - axis->from.allocated) / allocated) / 2 : by_time;
}

static GcPoint between(GcPoint a, GcPoint b, double share) {
    return (GcPoint){.time = a.time + share * (b.time - a.time),
                     .allocated = a.allocated + share * (b.allocated - a.allocated),
                     .bytes = a.bytes + (int64_t)(share * (double)(b.bytes - a.bytes))};
}

// The level below which the points never fall again. It only rises, and one high point does not move it.
static Points envelope_of(Points points, Arena *arena) {
    Points envelope = {arena_copy(arena, points.items, points.count, sizeof(GcPoint)), points.count};
    for (size_t i = envelope.count - 1; i-- > 0;)
        envelope.items[i].bytes = MIN(envelope.items[i].bytes, envelope.items[i + 1].bytes);
    return envelope;
}

static GcPoint at_place(Points envelope, const Axis *axis, double wanted) {
    for (size_t i = 0; i < envelope.count; i++) {
        double here = place(axis, envelope.items[i]);
        if (here < wanted) continue;
        if (i == 0) return envelope.items[0];
        double before = place(axis, envelope.items[i - 1]);
        return between(envelope.items[i - 1], envelope.items[i], (wanted - before) / (here - before));
    }
    return envelope.items[envelope.count - 1];
}

static GcPoint at_level(Points envelope, double wanted) {
    for (size_t i = 1; i < envelope.count; i++) {
        GcPoint a = envelope.items[i - 1], b = envelope.items[i];
        if ((double)a.bytes >= wanted) return a;
        if ((double)b.bytes >= wanted)
            return between(a, b, (wanted - (double)a.bytes) / (double)(b.bytes - a.bytes));
    }
    return envelope.items[envelope.count - 1];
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
static void fit_line(Points points, double from, GcTrend *trend) {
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
static bool ends_above_swings(Points points, double rise_time, double threshold) {
    for (size_t i = 0; i < points.count && points.items[i].time < rise_time; i++)
        if (points.items[i].measured && (double)points.items[i].bytes > threshold) return false;
    return true;
}

static void find_shape(Points points, const GcTrendInput *input, GcTrend *trend, Arena *arena) {
    trend->shape = GC_SHAPE_UNKNOWN;
    if (points.count < LEAST_POINTS) return;
    Points envelope = envelope_of(points, arena);
    Axis axis = {{.time = input->start}, points.items[points.count - 1]};
    GcPoint warm = at_place(envelope, &axis, WARM_UP);
    double base = (double)warm.bytes, top = (double)axis.to.bytes, rise = top - base;
    trend->shape = GC_SHAPE_PLATEAU;
    trend->base = warm.bytes;
    fit_line(points, warm.time, trend);
    if (rise < fmax(LEAST_RISE, LEAST_RISE_OF_BASE * base)) return;
    if (rise < LEAST_RISE_OF_LIMIT * (double)input->limit &&
        !(trend->fit > CLOSE_FIT && points.count > FIT_SLOTS))
        return;

    // A spike can stand on an earlier, gentler rise, which then belongs to its base.
    if (top - (double)at_place(envelope, &axis, 1 - SPIKE_PART).bytes > 0.6 * rise) {
        base = (double)at_place(envelope, &axis, 1 - LAST_PART).bytes;
        rise = top - base;
    }
    // The rise's start and end are found from its middle part, which noise disturbs least.
    GcPoint low = at_level(envelope, base + 0.2 * rise), high = at_level(envelope, base + 0.8 * rise);
    double pace = (place(&axis, high) - place(&axis, low)) / 0.6;
    double began = fmax(0, place(&axis, low) - 0.2 * pace), ended = fmin(1, place(&axis, high) + 0.2 * pace);
    if (began < 1.5 * WARM_UP) began = 0;
    GcPoint start = at_place(envelope, &axis, began);
    double late_rise = top - (double)at_place(envelope, &axis, 1 - LAST_PART).bytes;
    bool levels_off = late_rise < 0.13 * rise && !input->exhausted;
    bool is_spike = began > 1 - LAST_PART - WARM_UP;
    GcTrend rising = *trend;
    rising.base = start.bytes;
    rising.rise_time = start.time;
    rising.rise_share = ended - began;
    if (high.allocated > low.allocated)
        rising.rise_survival = fmin(1, 0.6 * rise / (high.allocated - low.allocated));
    if (levels_off) {
        *trend = rising;
        return;
    }
    fit_line(points, start.time, &rising);
    if (!ends_above_swings(points, start.time, base + 0.7 * rise)) return;
    if (!is_spike && !input->exhausted && !(rising.fit >= LEAST_FIT && rising.slope > 0)) {
        trend->shape = GC_SHAPE_UNKNOWN;
        return;
    }
    *trend = rising;
    trend->shape = is_spike ? GC_SHAPE_SPIKE : GC_SHAPE_CLIMB;
    if (!is_spike && input->limit > 0 && trend->slope > 0)
        trend->time_left =
            input->exhausted
                ? 0
                : fmax(0, ((double)input->limit - top) / trend->slope - (input->end - axis.to.time));
}

static uint64_t count_recoveries(Points points, int64_t peak) {
    uint64_t count = 0;
    bool high = false;
    for (const GcPoint *point = points.items; point < points.items + points.count; point++) {
        if (!point->measured) continue;
        bool recovered = high && point->bytes < peak / 2;
        count += recovered;
        high = !recovered && (high || (double)point->bytes > 0.8 * (double)peak);
    }
    return peak > 2 * LEAST_RISE ? count : 0;
}

GcTrend gc_trend_of(const GcTrendInput *input, Arena *arena) {
    const GcTrend blank = {.slope = NAN,
                           .fit = NAN,
                           .rise_time = NAN,
                           .rise_share = NAN,
                           .rise_survival = NAN,
                           .base = GC_UNKNOWN,
                           .end = input->last.bytes,
                           .peak = input->peak,
                           .limit = input->limit,
                           .time_left = NAN};
    GcTrend trend = blank;
    Points all = gather(input, arena), points = confirm(all, arena), counted = points;
    while (counted.count > 0 && counted.items[counted.count - 1].time > input->cutoff.time) counted.count--;
    // A few early collections of the old generation say nothing about the rest of a long run.
    bool covers_run =
        input->exhausted || input->cutoff.time - input->start >= (input->end - input->start) / 3;
    if (covers_run) find_shape(counted, input, &trend, arena);
    if (trend.shape == GC_SHAPE_UNKNOWN && !input->exhausted) {
        // An upper bound cannot prove a rise, but it can rule one out.
        GcTrend bound = blank;
        find_shape(all, input, &bound, arena);
        if (bound.shape == GC_SHAPE_PLATEAU) {
            trend = bound;
            points = envelope_of(all, arena);
            if (trend.end == GC_UNKNOWN) trend.end = trend.peak = points.items[points.count - 1].bytes;
            for (size_t i = 0; i < all.count; i++)
                if (all.items[i].measured) points.items[i] = all.items[i];
        }
    }
    if (!input->timed) trend.slope = trend.time_left = NAN;
    trend.recoveries = count_recoveries(counted, input->peak);
    for (size_t i = counted.count - (counted.count > 0); input->exhausted && i < points.count; i++)
        trend.end = MAX(trend.end, points.items[i].bytes);
    trend.points = points.items;
    trend.count = points.count;
    for (size_t i = 0; i < points.count; i++) trend.measured_count += points.items[i].measured;
    return trend;
}

const char *gc_shape_name(GcShape shape) {
    static const char *const NAMES[] = {[GC_SHAPE_UNKNOWN] = "unknown",
                                        [GC_SHAPE_PLATEAU] = "plateau",
                                        [GC_SHAPE_CLIMB] = "climb",
                                        [GC_SHAPE_SPIKE] = "spike"};
    return NAMES[shape];
}
