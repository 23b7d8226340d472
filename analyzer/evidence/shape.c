#include "analyzer/evidence/shape.h"

#include "analyzer/gclog/points.h"

const char *const TREND_SHAPE_NAMES[TREND_SHAPE_COUNT] = {"unknown", "level", "settled",
                                                          "slowing", "rose",  "climb"};

enum { SLOTS = 24, LEAST_FOR_A_SHAPE = 3, LEAST_FOR_A_WARM_UP = 4, LEAST_FOR_A_LONG_WARM_UP = 10 };
// What the second half of a stretch gains, as a share of what its first half does.
static const double STEADY = 0.7, VERY_STEADY = 0.85, SUDDEN = 4, STOPPED = 0.1;

enum { GROUP_COUNT = SOURCE_KIND_COUNT * DATE_KIND_COUNT * 2 };

static size_t group_of(const LevelPoint *point, const Source *sources) {
    const Source *source = &sources[point->source];
    return ((size_t)source->kind * DATE_KIND_COUNT + source->date_kind) * 2 + point->has_garbage;
}

// Enough exact points are better than any number of upper bounds.
static size_t worth_of(const LevelPoint *point, size_t count, size_t total) {
    bool is_enough = !point->has_garbage && count >= LEAST_FOR_A_SHAPE;
    return ((is_enough ? total : 0) + count + point->has_baseline) * 2 + !point->has_garbage;
}

Series shape_comparable(const Series *series, const Source *sources, Arena *arena) {
    size_t counts[GROUP_COUNT] = {0}, best = 0, best_worth = 0;
    for (size_t i = 0; i < series->count; i++) counts[group_of(&series->items[i], sources)]++;
    for (size_t i = 0; i < series->count; i++) {
        size_t group = group_of(&series->items[i], sources),
               worth = worth_of(&series->items[i], counts[group], series->count);
        if (worth >= best_worth) best = group, best_worth = worth;
    }
    Series chosen = {.items = arena_new(arena, counts[best], sizeof(LevelPoint))};
    for (size_t i = 0; i < series->count; i++) {
        if (group_of(&series->items[i], sources) != best) continue;
        // The same report may have been given twice.
        chosen.count -= chosen.count > 0 && chosen.items[chosen.count - 1].date == series->items[i].date;
        chosen.items[chosen.count++] = series->items[i];
    }
    return chosen;
}

// Of many points the lowest of each slot of time is kept, so that passing peaks do not count.
static GcPoints lowest_of(const Series *series, GcPoint room[static SLOTS]) {
    GcPoints points = {room, 0};
    double start = series->items[0].date, span = series->items[series->count - 1].date - start;
    for (size_t i = 0, last_slot = 0; i < series->count; i++) {
        GcPoint point = {.time = series->items[i].date - start,
                         .bytes = (int64_t)MIN(series->items[i].value, 1ULL << 60)};
        size_t slot = series->count <= SLOTS ? i : (size_t)fmin(point.time / span * SLOTS, SLOTS - 1);
        if (points.count == 0 || slot > last_slot)
            room[points.count++] = point;
        else if (point.bytes < room[points.count - 1].bytes)
            room[points.count - 1] = point;
        last_slot = slot;
    }
    return points;
}

typedef struct {
    GcPoints points, envelope;
    GcAxis axis;
    double least_rise;
} Course;

static double level_at(const Course *course, double place) {
    return (double)gc_points_at_place(course->envelope, &course->axis, place).bytes;
}

// The deepest fall from that place on.
static double swing_from(const Course *course, double place) {
    int64_t swing = 0;
    for (size_t i = 0; i < course->points.count; i++)
        if (gc_axis_place(&course->axis, course->points.items[i]) >= place)
            swing = MAX(swing, course->points.items[i].bytes - course->envelope.items[i].bytes);
    return (double)swing;
}

static TrendShape shape_from(const Course *course, double from, double steady) {
    double start = level_at(course, from), middle = level_at(course, (from + 1) / 2),
           top = level_at(course, 1);
    double first_half = middle - start, second_half = top - middle,
           last_quarter = top - level_at(course, (from + 3) / 4), rise = top - start;
    if (rise < fmax(course->least_rise, swing_from(course, from))) return TREND_LEVEL;
    if (second_half < STOPPED * first_half) return TREND_SETTLED;
    if (second_half < steady * first_half || last_quarter < STOPPED * rise) return TREND_SLOWING;
    return second_half > SUDDEN * first_half || rise < 2 * swing_from(course, from) ? TREND_ROSE
                                                                                    : TREND_CLIMB;
}

// Returns the place from which the shape holds.
static double find_shape(const Course *course, Trend *trend) {
    size_t count = course->points.count;
    if (count < LEAST_FOR_A_SHAPE) {
        trend->shape = trend_gain(trend) >= course->least_rise ? TREND_ROSE : TREND_LEVEL;
        return 0;
    }
    double from = count >= LEAST_FOR_A_WARM_UP ? 1.0 / 3 : 0;
    trend->shape = shape_from(course, from, STEADY);
    if (trend->shape == TREND_LEVEL) {
        double first_rise = level_at(course, from) - level_at(course, 0);
        if (first_rise >= fmax(course->least_rise, swing_from(course, 0))) trend->shape = TREND_SETTLED;
    } else if (trend->shape != TREND_CLIMB && count >= LEAST_FOR_A_LONG_WARM_UP) {
        // The warm-up may have been longer, or the trouble have begun late.
        TrendShape late = shape_from(course, 2.0 / 3, VERY_STEADY);
        if (late == TREND_LEVEL && trend->shape == TREND_SLOWING &&
            level_at(course, 1) - level_at(course, 5.0 / 6) < STOPPED * course->least_rise)
            trend->shape = TREND_SETTLED;
        if (late != TREND_CLIMB) return from;
        trend->shape = TREND_CLIMB;
        return 2.0 / 3;
    }
    return from;
}

Trend shape_of(const Series *series, const Source *sources, double least_rise, double limit) {
    Trend trend = {.count = series->count,
                   .seconds = NAN,
                   .end_date = NAN,
                   .rate = NAN,
                   .limit = limit,
                   .time_left = NAN};
    if (series->count == 0) return trend;
    const LevelPoint *first = series->items, *last = first + series->count - 1;
    DateKind date_kind = sources[last->source].date_kind;
    trend.first = (double)first->value;
    trend.last = (double)last->value;
    trend.has_garbage = last->has_garbage;
    if (date_kind == DATE_STATED) trend.end_date = last->date;
    trend.kind = sources[last->source].kind;
    if (series->count == 1 && last->has_baseline) {
        trend.count = 2;
        trend.first = (double)last->baseline;
        trend.late_gain = trend_gain(&trend);
        trend.shape = trend.late_gain >= least_rise ? TREND_ROSE : TREND_LEVEL;
    }
    if (!(last->date > first->date)) return trend;

    GcPoint room[SLOTS];
    Arena arena = {0};
    Course course = {.points = lowest_of(series, room), .least_rise = least_rise};
    course.envelope = gc_points_envelope(course.points, &arena);
    course.axis = (GcAxis){room[0], room[course.points.count - 1]};
    double from = find_shape(&course, &trend);
    trend.late_gain = level_at(&course, 1) - level_at(&course, from);
    // What a start-up let go of again is not where a climb began.
    if (trend.shape == TREND_CLIMB && trend.first > trend.last - trend.late_gain)
        trend.first = level_at(&course, 0);
    trend.swing = swing_from(&course, from);
    arena_destroy(&arena);
    if (trend.has_garbage && trend.shape > TREND_SETTLED) trend.shape = TREND_UNKNOWN;
    if (date_kind == DATE_ORDER_ONLY) return trend;
    trend.seconds = last->date - first->date;
    trend.rate = trend.shape <= TREND_LEVEL
                     ? trend_gain(&trend) / trend.seconds
                     : trend.late_gain / ((1 - from) * (course.axis.to.time - course.axis.from.time));
    if (trend.shape == TREND_CLIMB && limit > 0) trend.time_left = fmax(0, limit - trend.last) / trend.rate;
    return trend;
}
