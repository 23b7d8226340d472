#include "analyzer/diagnose/series_suspects.h"

#include <string.h>

static int by_telling(const void *left, const void *right) {
    const ClassSuspect *a = left, *b = right;
    bool a_climbs = a->class->bytes.shape == TREND_CLIMB, b_climbs = b->class->bytes.shape == TREND_CLIMB;
    return a_climbs != b_climbs ? b_climbs - a_climbs : COMPARE(a->class, b->class);
}

// Strings, arrays and map entries gain most in any leak. The program's own class beside them says whose they
// are.
static void put_own_class_first(SeriesDiagnosis *diagnosis) {
    const double least_share = 0.005;
    ClassSuspect *suspects = diagnosis->classes.items;
    size_t best = 0;
    for (size_t i = 1; i < diagnosis->classes.count; i++)
        if (suspects[i].origin > suspects[best].origin &&
            suspects[i].class->bytes.shape == suspects->class->bytes.shape &&
            trend_gain(&suspects[i].class->bytes) >= least_share * trend_gain(&suspects->class->bytes))
            best = i;
    if (best == 0) return;
    ClassSuspect own = suspects[best];
    memmove(suspects + 1, suspects, best * sizeof own);
    suspects[0] = own;
}

static void find_classes(SeriesDiagnosis *diagnosis, const Knowledge *knowledge) {
    const Trends *trends = &diagnosis->trends;
    const Heap no_dump = {.knowledge = knowledge, .origins = knowledge->origins};
    bool is_leak = diagnosis->verdict.kind == VERDICT_LEAK && trends->climbing_classes.shape == TREND_CLIMB;
    for (size_t i = 0; i < trends->class_count && diagnosis->verdict.kind != VERDICT_HEALTHY; i++) {
        const ClassTrend *class = &trends->classes[i];
        if (is_leak ? class->bytes.shape != TREND_CLIMB : class->bytes.shape < TREND_SLOWING) continue;
        if (trend_gain(&class->bytes) > 0)
            ARRAY_PUSH(&diagnosis->classes, (ClassSuspect){class, heap_origin(&no_dump, class->name)});
    }
    ARRAY_SORT(&diagnosis->classes, by_telling);
    put_own_class_first(diagnosis);
}

static int by_gain(const void *left, const void *right) {
    const ThreadSuspect *a = left, *b = right;
    int64_t x = (int64_t)(a->last - a->first), y = (int64_t)(b->last - b->first);
    return x != y ? COMPARE(y, x) : a->last != b->last ? COMPARE(b->last, a->last) : strcmp(a->name, b->name);
}

static void find_threads(SeriesDiagnosis *diagnosis) {
    const Measurements *measurements = diagnosis->measurements;
    const ThreadCount *counts = measurements->thread_counts.items;
    const Source *sources = measurements->sources.items;
    size_t count = measurements->thread_counts.count;
    if (count == 0) return;
    uint32_t first = counts->source, last = first;
    for (size_t i = 0; i < count; i++) {
        if (sources[counts[i].source].date < sources[first].date) first = counts[i].source;
        if (sources[counts[i].source].date >= sources[last].date) last = counts[i].source;
    }
    Map before = {0};
    for (size_t i = 0; i < count; i++)
        if (counts[i].source == first) map_put(&before, map_text_key(counts[i].name), counts[i].count);
    for (size_t i = 0; i < count; i++)
        if (counts[i].source == last)
            ARRAY_PUSH(&diagnosis->threads,
                       (ThreadSuspect){counts[i].name, counts[i].frame,
                                       map_add(&before, map_text_key(counts[i].name), 0), counts[i].count});
    map_destroy(&before);
    ARRAY_SORT(&diagnosis->threads, by_gain);
}

void series_suspects_find(SeriesDiagnosis *diagnosis, const Knowledge *knowledge) {
    if (diagnosis->trends.class_count > 0) find_classes(diagnosis, knowledge);
    find_threads(diagnosis);
    if (diagnosis->measurements->allocations.old_objects.count == 0 ||
        diagnosis->verdict.kind == VERDICT_HEALTHY)
        return;
    diagnosis->sampled = recording_suspects(diagnosis->measurements, knowledge, &diagnosis->arena);
}
