#include "analyzer/evidence/settle.h"

#include "analyzer/evidence/heap_mappings.h"
#include "analyzer/evidence/runs.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

// Files that were written closer together than this were copied, not measured.
static const double LEAST_GAP_SECONDS = 0.25;

// Orders "h2" before "h10". `*is_alike` says whether the names differ in nothing but their numbers.
static int compare_names(const char *a, const char *b, bool *is_alike) {
    int order = 0;
    while (*a || *b) {
        if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) {
            char *after_a, *after_b;
            unsigned long long x = strtoull(a, &after_a, 10), y = strtoull(b, &after_b, 10);
            if (!order) order = COMPARE(x, y);
            a = after_a, b = after_b;
        } else if (*a++ != *b++) {
            *is_alike = false;
            return 0;
        }
    }
    return order;
}

static int by_name(const void *left, const void *right) {
    const Source *a = *(const Source *const *)left, *b = *(const Source *const *)right;
    bool is_alike = true;
    int order = compare_names(a->path, b->path, &is_alike);
    return order ? order : COMPARE(a, b);
}

static int by_date(const void *left, const void *right) {
    const Source *a = *(const Source *const *)left, *b = *(const Source *const *)right;
    return a->date != b->date ? COMPARE(a->date, b->date) : COMPARE(a, b);
}

static int by_place(const void *left, const void *right) {
    return COMPARE(*(const Source *const *)left, *(const Source *const *)right);
}

// The files' times are trusted if they are apart, and agree with the numbers in their names.
static void date_by_files(Measurements *measurements, SourceKind kind) {
    ARRAY(Source *) list = {0};
    bool is_alike = true, is_timed = true;
    for (size_t i = 0; i < measurements->sources.count; i++) {
        Source *source = &measurements->sources.items[i];
        if (source->kind != kind || source->date_kind < DATE_OF_FILE || source->set_aside) continue;
        if (list.count > 0) compare_names(list.items[0]->path, source->path, &is_alike);
        is_timed &= source->date_kind == DATE_OF_FILE && !isnan(source->date);
        ARRAY_PUSH(&list, source);
    }
    if (is_alike || is_timed) ARRAY_SORT(&list, is_alike ? by_name : by_date);
    for (size_t i = 1; i < list.count; i++)
        is_timed &= list.items[i]->date - list.items[i - 1]->date >= LEAST_GAP_SECONDS;
    if (!is_timed && !is_alike) ARRAY_SORT(&list, by_place);
    for (size_t i = 0; i < list.count && !is_timed; i++) {
        list.items[i]->date = (double)i;
        list.items[i]->date_kind = DATE_ORDER_ONLY;
    }
    free(list.items);
}

static int compare_points(const void *left, const void *right) {
    const LevelPoint *a = left, *b = right;
    return a->date != b->date ? COMPARE(a->date, b->date) : COMPARE(a->source, b->source);
}

static int compare_histograms(const void *left, const void *right) {
    const Histogram *a = left, *b = right;
    return a->date != b->date ? COMPARE(a->date, b->date) : COMPARE(a->source, b->source);
}

static double date_of(const Source *source, double own) {
    return !isnan(own) && source->date_kind != DATE_ORDER_ONLY ? own : isnan(source->date) ? 0 : source->date;
}

#define DROP_SET_ASIDE(array, sources)                                                                       \
    do {                                                                                                     \
        size_t kept = 0;                                                                                     \
        for (size_t at = 0; at < (array)->count; at++)                                                       \
            if (!(sources)[(array)->items[at].source].set_aside)                                             \
                (array)->items[kept++] = (array)->items[at];                                                 \
        (array)->count = kept;                                                                               \
    } while (0)

static void settle_series(Series *series, const Source *sources) {
    DROP_SET_ASIDE(series, sources);
    for (size_t i = 0; i < series->count; i++)
        series->items[i].date = date_of(&sources[series->items[i].source], series->items[i].date);
    ARRAY_SORT(series, compare_points);
}

static void settle_histograms(Measurements *measurements, const Source *sources) {
    for (size_t i = 0; i < measurements->histograms.count; i++) {
        Histogram *histogram = &measurements->histograms.items[i];
        histogram->date = date_of(&sources[histogram->source], histogram->date);
        if (sources[histogram->source].set_aside) free(histogram->rows.items);
    }
    DROP_SET_ASIDE(&measurements->histograms, sources);
    ARRAY_SORT(&measurements->histograms, compare_histograms);
}

// Straight after a young collection, a histogram with garbage looks like one without. But a user takes all in
// one way.
static void agree_on_garbage(Measurements *measurements) {
    size_t guessed = 0, with_garbage = 0;
    Histogram *histograms = measurements->histograms.items;
    for (size_t i = 0; i < measurements->histograms.count; i++) {
        guessed += histograms[i].is_garbage_guessed;
        with_garbage += histograms[i].is_garbage_guessed && histograms[i].has_garbage;
    }
    for (size_t i = 0; i < measurements->histograms.count; i++)
        histograms[i].has_garbage |= histograms[i].is_garbage_guessed && 3 * with_garbage > guessed;
}

static void take_from_sources(Measurements *measurements) {
    uint64_t *limits = measurements->limits, reserved = 0;
    memset(limits, 0, sizeof measurements->limits);
    measurements->crash = (Crash){0};
    for (size_t i = 0; i < measurements->sources.count; i++) {
        const Source *source = &measurements->sources.items[i];
        if (source->set_aside) continue;
        for (Level level = 0; level < LEVEL_COUNT; level++)
            if (source->limits[level]) limits[level] = source->limits[level];
        if (source->crash.kind != CRASH_NONE) measurements->crash = source->crash;
        reserved = MAX(reserved, source->heap_reserved);
    }
    // ZGC reserves many times its limit.
    const Series *committed = &measurements->levels[LEVEL_HEAP_COMMITTED];
    if (!limits[LEVEL_HEAP_FLOOR] && committed->count > 0 && reserved / 16 < committed->items[0].value)
        limits[LEVEL_HEAP_FLOOR] = reserved;
}

void measurements_settle(Measurements *measurements) {
    const Source *sources = measurements->sources.items;
    if (!sources) return;
    runs_choose(measurements);
    for (SourceKind kind = SOURCE_RECORDING; kind < SOURCE_OTHER; kind++) date_by_files(measurements, kind);
    take_from_sources(measurements);
    heap_mappings_measure(measurements);
    for (Level level = 0; level < LEVEL_COUNT; level++) settle_series(&measurements->levels[level], sources);
    for (size_t i = 0; i < measurements->categories.count; i++)
        settle_series(&measurements->categories.items[i].series, sources);
    settle_histograms(measurements, sources);
    agree_on_garbage(measurements);
    DROP_SET_ASIDE(&measurements->thread_counts, sources);
    DROP_SET_ASIDE(&measurements->allocations.sites, sources);
    DROP_SET_ASIDE(&measurements->allocations.old_objects, sources);
}
