#include "analyzer/gclog/plateau.h"

#include "base/memory.h"

// Each kind of point overstates the floor by its own amount, so only those of one kind are compared. The less
// exact they are, the more it takes: in points, and in allocation as a multiple of the level.
static const struct {
    bool measured, exact;
    size_t least_points;
    double least_turnover;
} KINDS[] = {{true, true, 3, 1}, {true, true, 2, 2}, {true, false, 3, 1}, {false, false, 8, 4}};

static const double RISE_OF_LEVEL = 0.05, RISE_OF_ALLOCATION = 0.02;

static bool is_of_kind(GcPoint point, size_t kind) {
    return point.measured == KINDS[kind].measured && point.exact == KINDS[kind].exact;
}

// The points of a kind in the second half of the axis, and as many before them as are needed.
static GcPoints latest_of(GcPoints points, const GcAxis *axis, size_t kind, Arena *arena) {
    GcPoint *end = (GcPoint *)arena_new(arena, points.count, sizeof *end) + points.count, *first = end;
    for (size_t i = points.count; i-- > 0;) {
        GcPoint point = points.items[i];
        if (!is_of_kind(point, kind)) continue;
        *--first = point;
        if ((size_t)(end - first) >= KINDS[kind].least_points && gc_axis_place(axis, point) <= 0.5 &&
            end[-1].allocated - point.allocated >= KINDS[kind].least_turnover * (double)point.bytes)
            break;
    }
    return (GcPoints){first, (size_t)(end - first)};
}

// How far a swinging floor's lowest point may be from its true low: the mean step, without what a steady rise
// explains. Few points do not tell.
static double noise_of(GcPoints points) {
    enum { LEAST_POINTS = 16 };
    double falls = 0;
    for (size_t i = 1; i < points.count; i++)
        falls += (double)MAX(points.items[i - 1].bytes - points.items[i].bytes, 0);
    return points.count < LEAST_POINTS ? 0 : 2 * falls / (double)points.count;
}

static bool rises(GcPoints points) {
    const GcPoint *last = &points.items[points.count - 1];
    int64_t lowest[2] = {INT64_MAX, INT64_MAX}, highest_before = 0;
    for (size_t i = 0; i < points.count; i++) {
        int64_t *half = &lowest[2 * i >= points.count];
        *half = MIN(*half, points.items[i].bytes);
        if (i + 1 < points.count) highest_before = MAX(highest_before, points.items[i].bytes);
    }
    double allowed =
        fmax(GC_LEAST_RISE, fmin(RISE_OF_LEVEL * (double)lowest[0],
                                 RISE_OF_ALLOCATION * (last->allocated - points.items->allocated)));
    double noise = fmin(noise_of(points), RISE_OF_LEVEL * (double)(highest_before - lowest[0]));
    // The lows of the two halves are only half of the stretch apart.
    double rise = ((double)(lowest[1] - lowest[0]) - noise) * (points.count > 3 ? 2 : 1);
    return rise > allowed || (last->exact && (double)(last->bytes - highest_before) - noise > allowed);
}

// Garbage can hide a rise within the second half of the run. It seldom makes the lows of the early part, the
// later part and the very end go up like stairs.
static bool lows_step_up(GcPoints points, const GcAxis *axis, size_t kind) {
    static const double PART_STARTS[] = {0.1, 0.5, 0.85};
    double lowest[] = {NAN, NAN, NAN};
    size_t at_end = 0;
    for (const GcPoint *point = points.items; point < points.items + points.count; point++) {
        size_t parts = 0;
        while (parts < COUNT_OF(PART_STARTS) && gc_axis_place(axis, *point) >= PART_STARTS[parts]) parts++;
        if (parts == 0 || !is_of_kind(*point, kind)) continue;
        lowest[parts - 1] = fmin(lowest[parts - 1], (double)point->bytes);
        at_end += parts == COUNT_OF(PART_STARTS);
    }
    double step = fmax(GC_LEAST_RISE, RISE_OF_LEVEL * lowest[1]);
    return at_end > 1 && lowest[1] - lowest[0] > step && lowest[2] - lowest[1] > step;
}

// A program that lets go of everything as it ends says nothing about the run before.
static GcPoints without_release(GcPoints points, const GcAxis *axis) {
    double late = axis->to.allocated - 0.1 * (axis->to.allocated - axis->from.allocated);
    size_t count = points.count;
    int64_t highest_after = 0;
    for (size_t i = count - 1; i > 0 && points.items[i].allocated >= late; i--) {
        highest_after = MAX(highest_after, points.items[i].bytes);
        if (2 * highest_after + GC_LEAST_RISE < points.items[i - 1].bytes) count = i;
    }
    return (GcPoints){points.items, count};
}

GcPoints gc_plateau_proof(GcPoints points, GcPoint end, Arena *arena) {
    if (points.count == 0) return points;
    GcAxis axis = {points.items[0], end};
    points = without_release(points, &axis);
    for (size_t kind = 0; kind < COUNT_OF(KINDS); kind++) {
        GcPoints latest = latest_of(points, &axis, kind, arena);
        if (latest.count < 2) continue;
        GcPoint first = latest.items[0], last = latest.items[latest.count - 1];
        double from = gc_axis_place(&axis, first), to = gc_axis_place(&axis, last);
        // Early points say nothing about the rest of a long run.
        if (to < 0.6) continue;
        if (rises(latest) || (!KINDS[kind].exact && lows_step_up(points, &axis, kind))) break;
        if (latest.count >= KINDS[kind].least_points && to - from >= 0.25 &&
            last.allocated - first.allocated >=
                KINDS[kind].least_turnover * (double)MIN(first.bytes, last.bytes))
            return latest;
    }
    return (GcPoints){0};
}
