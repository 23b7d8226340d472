#include "analyzer/evidence/measurements.h"

#include "hprof/names.h"

#include <math.h>
#include <string.h>

// HotSpot has about 30.
enum { MOST_CATEGORIES = 128 };

#define LEVEL(id, name) #name,
const char *const LEVEL_NAMES[LEVEL_COUNT] = {LEVELS(LEVEL)};
#undef LEVEL

Source *measurements_begin(Measurements *measurements, SourceKind kind, const char *path) {
    ARRAY_PUSH(&measurements->sources,
               (Source){.path = arena_text(&measurements->arena, path), .kind = kind, .date = NAN});
    return &measurements->sources.items[measurements_source(measurements)];
}

static LevelPoint *add_point(const Measurements *measurements, Series *series, double date, uint64_t value) {
    ARRAY_PUSH(series,
               (LevelPoint){.date = date, .value = value, .source = measurements_source(measurements)});
    return &series->items[series->count - 1];
}

LevelPoint *measurements_add(Measurements *measurements, Level level, double date, uint64_t value) {
    return add_point(measurements, &measurements->levels[level], date, value);
}

static size_t find_category(const Measurements *measurements, const char *name) {
    size_t i = 0;
    while (i < measurements->categories.count && strcmp(measurements->categories.items[i].name, name) != 0)
        i++;
    return i;
}

LevelPoint *measurements_add_category(Measurements *measurements, const char *name, double date,
                                      uint64_t bytes) {
    size_t i = find_category(measurements, name);
    if (i == MOST_CATEGORIES) return NULL;
    if (i == measurements->categories.count)
        ARRAY_PUSH(&measurements->categories,
                   (NativeCategory){.name = arena_text(&measurements->arena, name)});
    return add_point(measurements, &measurements->categories.items[i].series, date, bytes);
}

const Series *measurements_category(const Measurements *measurements, const char *name) {
    size_t i = find_category(measurements, name);
    return i < measurements->categories.count ? &measurements->categories.items[i].series : NULL;
}

Histogram *measurements_add_histogram(Measurements *measurements, double date) {
    ARRAY_PUSH(&measurements->histograms,
               (Histogram){.date = date, .source = measurements_source(measurements)});
    return &measurements->histograms.items[measurements->histograms.count - 1];
}

uint32_t measurements_class(Measurements *measurements, const char *name) {
    Map *numbers = &measurements->class_numbers;
    uint64_t key = map_text_key(name), number = map_get(numbers, key);
    if (number != MAP_MISSING) return (uint32_t)number;
    const char *spelled = hprof_source_name(&measurements->arena, name);
    number = map_put_first(numbers, map_text_key(spelled), measurements->class_names.count);
    if (number == measurements->class_names.count) ARRAY_PUSH(&measurements->class_names, spelled);
    map_put(numbers, key, number);
    return (uint32_t)number;
}

void measurements_destroy(Measurements *measurements) {
    for (Level level = 0; level < LEVEL_COUNT; level++) free(measurements->levels[level].items);
    for (size_t i = 0; i < measurements->categories.count; i++)
        free(measurements->categories.items[i].series.items);
    for (size_t i = 0; i < measurements->histograms.count; i++)
        free(measurements->histograms.items[i].rows.items);
    free(measurements->sources.items);
    free(measurements->categories.items);
    free(measurements->histograms.items);
    free(measurements->class_names.items);
    free(measurements->thread_counts.items);
    free(measurements->mappings.items);
    free(measurements->allocations.sites.items);
    free(measurements->allocations.old_objects.items);
    map_destroy(&measurements->class_numbers);
    map_destroy(&measurements->own_classes);
    arena_destroy(&measurements->arena);
}
