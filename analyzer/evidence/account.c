#include "analyzer/evidence/account.h"

#include "analyzer/evidence/native_memory.h"

const char *const PART_NAMES[PART_COUNT] = {"heap", "metaspace", "threads", "code",       "direct",
                                            "gc",   "other",     "files",   "unexplained"};

enum { MB = 1 << 20, MOST_POINTS = 480 };

static const struct {
    const char *category;
    Part part;
} CATEGORY_PARTS[] = {
    {CATEGORY_HEAP, PART_HEAP},     {"Class", PART_METASPACE},
    {"Metaspace", PART_METASPACE},  {"Thread", PART_THREADS},
    {"Thread Stack", PART_THREADS}, {"Code", PART_CODE},
    {"Other", PART_DIRECT},         {"GC", PART_GC},
    {"GCCardSet", PART_GC},         {"Shared class space", PART_FILES},
};

static const struct {
    Level level; // that tells it without Native Memory Tracking, or LEVEL_COUNT
    FigureKind figure;
    double least_rise;
} PARTS[PART_COUNT] = {
    [PART_HEAP] = {LEVEL_HEAP_COMMITTED, FIGURE_COMMITTED, 2 * MB},
    [PART_METASPACE] = {LEVEL_METASPACE, FIGURE_IN_USE, 2 * MB},
    [PART_THREADS] = {LEVEL_THREADS, FIGURE_ESTIMATED, MB},
    [PART_CODE] = {LEVEL_CODE, FIGURE_IN_USE, 2 * MB},
    [PART_DIRECT] = {LEVEL_DIRECT, FIGURE_IN_USE, MB},
    [PART_GC] = {LEVEL_COUNT, FIGURE_COMMITTED, 8 * MB},
    [PART_OTHER] = {LEVEL_COUNT, FIGURE_COMMITTED, 8 * MB},
    [PART_FILES] = {LEVEL_RESIDENT_FILES, FIGURE_RESIDENT, 8 * MB},
    [PART_UNEXPLAINED] = {LEVEL_COUNT, FIGURE_REST, 16 * MB},
};

typedef struct {
    const Measurements *measurements;
    const Source *sources;
    Arena arena;
} Work;

static Series comparable(Work *work, const Series *series) {
    Series points = shape_comparable(series, work->sources, &work->arena);
    if (points.count <= MOST_POINTS) return points;
    for (size_t i = 0; i < MOST_POINTS; i++)
        points.items[i] = points.items[i * (points.count - 1) / (MOST_POINTS - 1)];
    points.count = MOST_POINTS;
    return points;
}

static Series level_series(Work *work, Level level) {
    return level == LEVEL_COUNT ? (Series){0} : comparable(work, &work->measurements->levels[level]);
}

static bool is_dated(const Work *work, const Series *series) {
    return work->sources[series->items->source].date_kind != DATE_ORDER_ONLY;
}

// The value at the time of point `at` of the timeline. Series on different clocks are taken to cover the same
// time.
static double value_at(const Work *work, const Series *series, const Series *timeline, size_t at) {
    const LevelPoint *points = series->items, *last = points + series->count - 1;
    if (timeline->count == 1 || series->count == 1) return (double)last->value;
    bool overlaps = is_dated(work, series) && is_dated(work, timeline) &&
                    last->date >= timeline->items->date &&
                    points->date <= timeline->items[timeline->count - 1].date;
    size_t same_place = at * (series->count - 1) / (timeline->count - 1);
    if (!overlaps) return (double)points[same_place].value;
    double date = timeline->items[at].date;
    while (points < last && points[1].date <= date) points++;
    if (points == last || date <= points->date) return (double)points->value;
    double share = (date - points->date) / (points[1].date - points->date);
    return (1 - share) * (double)points->value + share * (double)points[1].value;
}

// Adds or takes away, and stops at 0.
static void combine(const Work *work, Series *sum, const Series *more, double sign) {
    for (size_t i = 0; i < sum->count && more->count > 0; i++) {
        LevelPoint *point = &sum->items[i];
        const LevelPoint *last = &more->items[more->count - 1];
        point->value = (uint64_t)fmax(0, (double)point->value + sign * value_at(work, more, sum, i));
        point->baseline = (uint64_t)fmax(
            0, (double)point->baseline + sign * (double)(last->has_baseline ? last->baseline : last->value));
    }
}

// JDK 8 has no category Other, and counts direct buffers as Internal.
static Part part_of(const Measurements *measurements, const char *category) {
    for (size_t i = 0; i < COUNT_OF(CATEGORY_PARTS); i++)
        if (strcmp(category, CATEGORY_PARTS[i].category) == 0) return CATEGORY_PARTS[i].part;
    bool is_of_jdk_8 = !measurements_category(measurements, "Other") &&
                       !measurements_category(measurements, "Module") &&
                       !measurements_category(measurements, "Shared class space");
    return is_of_jdk_8 && strcmp(category, "Internal") == 0 ? PART_DIRECT : PART_OTHER;
}

// A category that a report leaves out is under one unit of its scale.
static Series tracked_series(Work *work, Part part) {
    const Measurements *measurements = work->measurements;
    Series sum = {0};
    for (size_t i = 0; i < measurements->categories.count; i++) {
        if (part_of(measurements, measurements->categories.items[i].name) != part) continue;
        Series more = comparable(work, &measurements->categories.items[i].series), fewer = more;
        if (more.count > sum.count) fewer = sum, sum = more;
        combine(work, &sum, &fewer, 1);
    }
    return sum;
}

static Series choose_series(Work *work, Part part, FigureKind *figure) {
    enum { WHOLE_STACK = 512 << 10 };
    Series level = level_series(work, PARTS[part].level), tracked = tracked_series(work, part);
    if (part == PART_THREADS && level.count > 0) {
        // Some JVMs count each stack as committed, however little of it is touched.
        if (tracked.count > 0 &&
            tracked.items[tracked.count - 1].value / WHOLE_STACK >= level.items[level.count - 1].value)
            tracked.count = 0;
        for (size_t i = 0; i < level.count; i++) {
            level.items[i].value = MIN(level.items[i].value, UINT32_MAX) * RESIDENT_PER_THREAD;
            level.items[i].baseline = MIN(level.items[i].baseline, UINT32_MAX) * RESIDENT_PER_THREAD;
        }
    }
    bool is_tracked =
        tracked.count > 0 && (part == PART_FILES ? level.count == 0 : tracked.count >= MIN(level.count, 4U));
    *figure = is_tracked ? FIGURE_COMMITTED : PARTS[part].figure;
    return is_tracked ? tracked : level;
}

static Series total_series(Work *work, Account *account) {
    Series total = level_series(work, LEVEL_RESIDENT);
    account->is_of_container = total.count == 0;
    if (account->is_of_container) total = level_series(work, LEVEL_CONTAINER);
    Series more = level_series(work, account->is_of_container ? LEVEL_CONTAINER_CACHE : LEVEL_SWAPPED);
    account->has_page_cache = account->is_of_container && more.count == 0;
    combine(work, &total, &more, account->is_of_container ? -1 : 1);
    return total;
}

// How much the heap may have added to the resident size without growing: what is committed, less what was
// already in use early on.
static double untouched_heap(Work *work, const Series *committed) {
    double touched = 0;
    for (Level level = LEVEL_HEAP_FLOOR; level <= LEVEL_HEAP_USED; level++) {
        Series used = level_series(work, level);
        for (size_t i = 0; i < (used.count + 2) / 3 && used.count > 1; i++)
            touched = fmax(touched, (double)used.items[i].value);
    }
    double least = INFINITY;
    for (size_t i = 0; i < committed->count; i++) least = fmin(least, (double)committed->items[i].value);
    return fmax(0, least - touched);
}

static void find_growing_category(Account *account, const Measurements *measurements,
                                  const Trend *categories) {
    double most = 0;
    for (size_t i = 0; i < measurements->categories.count; i++) {
        const char *name = measurements->categories.items[i].name;
        if (part_of(measurements, name) != PART_OTHER || !(trend_gain(&categories[i]) > most)) continue;
        most = trend_gain(&categories[i]);
        account->growing_category = name;
    }
}

// What is committed need not be resident, so the rest may be below 0. It is raised meanwhile, lest that hide
// a rise.
static const double BIAS = 0x1p50;

static void add_bias(Series *series) {
    for (size_t i = 0; i < series->count; i++) series->items[i].value += (uint64_t)BIAS;
}

// `rest` is what the parts outside the heap leave.
static void account_for_the_heap(Work *work, Account *account, Series *rest) {
    double limit = (double)work->measurements->limits[LEVEL_HEAP_FLOOR],
           least = PARTS[PART_UNEXPLAINED].least_rise;
    Series committed = level_series(work, LEVEL_HEAP_COMMITTED),
           resident = level_series(work, LEVEL_HEAP_RESIDENT);
    if (committed.count == 0) committed = tracked_series(work, PART_HEAP);
    const Series *shown = resident.count > 0 ? &resident : &committed;
    account->parts[PART_HEAP] =
        (AccountPart){shape_of(shown, work->sources, PARTS[PART_HEAP].least_rise, limit),
                      resident.count > 0 ? FIGURE_RESIDENT : FIGURE_COMMITTED};
    if (shown->count == 0) rest->count = 0;
    double now = rest->count > 0 ? (double)rest->items[rest->count - 1].value - BIAS -
                                       account->parts[PART_HEAP].trend.last
                                 : 0;
    bool is_followed = resident.count >= MAX(2U, MIN(rest->count, 3U));
    combine(work, rest, is_followed ? &resident : &committed, -1);
    Trend trend = shape_of(rest, work->sources, least, 0);
    double doubt = is_followed           ? 0
                   : committed.count > 0 ? untouched_heap(work, &committed)
                                         : account->parts[PART_HEAP].trend.last;
    if (trend.shape > TREND_SETTLED && (trend_gain(&trend) < doubt + least || now < least))
        trend.shape = TREND_UNKNOWN;
    // What it has surely gained, it has at least.
    if (trend.shape > TREND_SETTLED) now = fmax(now, trend_gain(&trend) - doubt);
    trend.first = fmax(0, now - trend_gain(&trend));
    trend.last = fmax(0, now);
    account->parts[PART_UNEXPLAINED] = (AccountPart){trend, FIGURE_REST};
}

Account account_of(const Measurements *measurements, const Trend *categories) {
    Work work = {measurements, measurements->sources.items, {0}};
    Account account = {0};
    Series rest = total_series(&work, &account);
    account.total =
        shape_of(&rest, work.sources, fmax(8 * MB, rest.count > 0 ? 0.02 * (double)rest.items->value : 0),
                 (double)measurements->limits[LEVEL_CONTAINER]);
    if (account.has_page_cache) rest.count = 0;
    for (size_t i = 0; i < measurements->categories.count; i++) account.is_tracked |= categories[i].count > 0;
    add_bias(&rest);
    for (Part part = PART_HEAP + 1; part < PART_UNEXPLAINED; part++) {
        AccountPart *own = &account.parts[part];
        Series series = choose_series(&work, part, &own->figure);
        Level level = PARTS[part].level;
        own->trend =
            shape_of(&series, work.sources, PARTS[part].least_rise,
                     level == LEVEL_COUNT || part == PART_THREADS ? 0 : (double)measurements->limits[level]);
        // A container's mapped files are in its page cache.
        if (part != PART_FILES || !account.is_of_container) combine(&work, &rest, &series, -1);
    }
    account_for_the_heap(&work, &account, &rest);
    find_growing_category(&account, measurements, categories);
    arena_destroy(&work.arena);
    return account;
}
