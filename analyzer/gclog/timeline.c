#include "analyzer/gclog/timeline.h"

enum { MOST_STRETCHES = 1024, MOST_SAMPLES = 16384, FIRST_PER_SECOND = 4096 };

static bool in_one_stretch(double a, double b, double per_second) {
    return (int64_t)(a * per_second) == (int64_t)(b * per_second);
}

static bool is_lower(int64_t size, int64_t than) {
    return size != GC_UNKNOWN && (than == GC_UNKNOWN || size < than);
}

static void merge_sample(GcSample *into, const GcSample *sample) {
    into->heap_before = MAX(into->heap_before, sample->heap_before);
    if (is_lower(sample->heap_after, into->heap_after)) into->heap_after = sample->heap_after;
    into->pause_max = MAX(into->pause_max, sample->pause_max);
}

static void merge_point(GcPoint *into, const GcPoint *point) {
    if (is_lower(point->bytes, into->bytes)) *into = *point;
}

static void widen_samples(GcTimeline *timeline) {
    GcSample *items = timeline->samples.items, *kept = items;
    timeline->samples_per_second /= 2;
    for (const GcSample *next = items + 1; next < items + timeline->samples.count; next++)
        if (in_one_stretch(kept->time, next->time, timeline->samples_per_second))
            merge_sample(kept, next);
        else
            *++kept = *next;
    timeline->samples.count = (size_t)(kept + 1 - items);
}

static void widen_stretches(GcTimeline *timeline) {
    GcStretch *items = timeline->stretches.items, *kept = items;
    timeline->stretches_per_second /= 2;
    for (const GcStretch *next = items + 1; next < items + timeline->stretches.count; next++) {
        if (!in_one_stretch(kept->time, next->time, timeline->stretches_per_second)) {
            *++kept = *next;
            continue;
        }
        for (int level = 0; level < GC_LEVEL_COUNT; level++)
            for (int measured = 0; measured < 2; measured++)
                merge_point(&kept->lowest[level][measured], &next->lowest[level][measured]);
    }
    timeline->stretches.count = (size_t)(kept + 1 - items);
}

static void reach(GcTimeline *timeline, double time) {
    size_t count = timeline->stretches.count;
    if (count > 0 &&
        in_one_stretch(timeline->stretches.items[count - 1].time, time, timeline->stretches_per_second))
        return;
    GcPoint absent = {.bytes = GC_UNKNOWN};
    ARRAY_PUSH(&timeline->stretches, (GcStretch){time, {{absent, absent}, {absent, absent}}});
    while (timeline->stretches.count > MOST_STRETCHES) widen_stretches(timeline);
}

void gc_timeline_add_sample(GcTimeline *timeline, const GcSample *sample) {
    size_t count = timeline->samples.count;
    if (count == 0) timeline->stretches_per_second = timeline->samples_per_second = FIRST_PER_SECOND;
    reach(timeline, sample->time);
    if (count > 0 &&
        in_one_stretch(timeline->samples.items[count - 1].time, sample->time, timeline->samples_per_second))
        merge_sample(&timeline->samples.items[count - 1], sample);
    else
        ARRAY_PUSH(&timeline->samples, *sample);
    while (timeline->samples.count > MOST_SAMPLES) widen_samples(timeline);
}

void gc_timeline_add_point(GcTimeline *timeline, GcLevel level, const GcPoint *point) {
    GcStretch *first = timeline->stretches.items, *stretch = first + timeline->stretches.count - 1;
    while (stretch > first && stretch->time > point->time) stretch--;
    merge_point(&stretch->lowest[level][point->measured], point);
}

void gc_timeline_destroy(GcTimeline *timeline) {
    free(timeline->stretches.items);
    free(timeline->samples.items);
}
