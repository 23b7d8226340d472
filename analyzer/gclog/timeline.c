#include "analyzer/gclog/timeline.h"

#include <math.h>

#define FIRST_WIDTH 0x1p-12

static bool in_one_stretch(const GcTimeline *timeline, double a, double b) {
    return (int64_t)(a / timeline->width) == (int64_t)(b / timeline->width);
}

static bool is_lower(int64_t size, int64_t than) {
    return size != GC_UNKNOWN && (than == GC_UNKNOWN || size < than);
}

static void merge_sample(GcSample *into, GcSample sample) {
    into->heap_before = MAX(into->heap_before, sample.heap_before);
    if (is_lower(sample.heap_after, into->heap_after)) into->heap_after = sample.heap_after;
    into->pause_max = MAX(into->pause_max, sample.pause_max);
}

static void merge_point(GcPoint *into, GcPoint point) {
    if (is_lower(point.bytes, into->bytes)) *into = point;
}

static void widen(GcTimeline *timeline) {
    GcStretch *items = timeline->stretches.items, *kept = items;
    timeline->width *= 2;
    for (const GcStretch *next = items + 1; next < items + timeline->stretches.count; next++) {
        if (!in_one_stretch(timeline, kept->sample.time, next->sample.time)) {
            *++kept = *next;
            continue;
        }
        merge_sample(&kept->sample, next->sample);
        for (int level = 0; level < GC_LEVEL_COUNT; level++)
            for (int measured = 0; measured < 2; measured++)
                merge_point(&kept->lowest[level][measured], next->lowest[level][measured]);
    }
    timeline->stretches.count = (size_t)(kept + 1 - items);
}

void gc_timeline_add_sample(GcTimeline *timeline, GcSample sample, size_t most_stretches) {
    size_t count = timeline->stretches.count;
    if (count == 0) timeline->width = FIRST_WIDTH;
    if (count > 0 &&
        in_one_stretch(timeline, timeline->stretches.items[count - 1].sample.time, sample.time)) {
        merge_sample(&timeline->stretches.items[count - 1].sample, sample);
        return;
    }
    GcPoint absent = {.bytes = GC_UNKNOWN};
    ARRAY_PUSH(&timeline->stretches, (GcStretch){sample, {{absent, absent}, {absent, absent}}});
    while (timeline->stretches.count > most_stretches) widen(timeline);
}

void gc_timeline_add_point(GcTimeline *timeline, GcLevel level, GcPoint point) {
    GcStretch *first = timeline->stretches.items, *stretch = first + timeline->stretches.count - 1;
    while (stretch > first && stretch->sample.time > point.time) stretch--;
    merge_point(&stretch->lowest[level][point.measured], point);
}
