#include "analyzer/evidence/trends.h"

#include <math.h>
#include <string.h>

enum { MB = 1 << 20, MOST_HISTOGRAMS = 96, LEAST_POINTS = 4, LEAST_STARTING_CLASSES = 25 };
// A JVM that compiles and links as it warms up adds less than this to any class, and to all together.
enum { LEAST_CLASS_RISE = 16 << 10, LEAST_CLASSES_RISE = 256 << 10, LEAST_CATEGORY_RISE = 4 * MB };

// A rise counts from this size, and from this share of the level.
static const struct {
    double size, share;
} LEAST_RISES[LEVEL_COUNT] = {
    [LEVEL_HEAP_FLOOR] = {MB, 0.01},
    [LEVEL_HEAP_USED] = {2 * MB, 0.05},
    [LEVEL_HEAP_COMMITTED] = {2 * MB, 0.02},
    [LEVEL_HEAP_RESIDENT] = {2 * MB, 0.02},
    [LEVEL_METASPACE] = {MB, 0.02},
    [LEVEL_CLASSES] = {100, 0.01},
    [LEVEL_THREADS] = {8, 0.02},
    [LEVEL_DIRECT] = {MB, 0.02},
    [LEVEL_CODE] = {2 * MB, 0.05},
    [LEVEL_TRACKED] = {8 * MB, 0.02},
    [LEVEL_RESIDENT] = {8 * MB, 0.02},
    [LEVEL_RESIDENT_FILES] = {8 * MB, 0.02},
    [LEVEL_SWAPPED] = {8 * MB, 0.02},
    [LEVEL_CONTAINER] = {8 * MB, 0.02},
    [LEVEL_CONTAINER_CACHE] = {8 * MB, 0.02},
    [LEVEL_OOM_KILLS] = {1, 0},
};

static Trend trend_of(const Series *series, const Source *sources, double size, double share,
                      uint64_t limit) {
    Arena arena = {0};
    Series points = shape_comparable(series, sources, &arena);
    double least = points.count ? fmax(size, share * (double)points.items[0].value) : size;
    Trend trend = shape_of(&points, sources, least, (double)limit);
    arena_destroy(&arena);
    return trend;
}

// The histograms that can be compared, as a table with a row for each class.
typedef struct {
    const Histogram *columns[MOST_HISTOGRAMS];
    size_t count;
    uint64_t *bytes;   // UNLISTED where a histogram has no row for the class
    uint64_t *objects; // in the first, in the one that ends the first third, and in the last
    const Source *sources;
} Table;

#define UNLISTED UINT64_MAX

static Series totals_of(const Measurements *measurements, Arena *arena) {
    size_t count = measurements->histograms.count;
    Series all = {arena_new(arena, count, sizeof(LevelPoint)), count, count};
    for (size_t i = 0; i < count; i++) {
        const Histogram *histogram = &measurements->histograms.items[i];
        all.items[i] = (LevelPoint){.date = histogram->date,
                                    .value = histogram->bytes,
                                    .source = histogram->source,
                                    .has_garbage = histogram->has_garbage};
    }
    return shape_comparable(&all, measurements->sources.items, arena);
}

static Table make_table(const Measurements *measurements, const Series *totals, Arena *arena) {
    Table table = {.count = MIN(totals->count, (size_t)MOST_HISTOGRAMS),
                   .sources = measurements->sources.items};
    size_t classes = measurements->class_names.count;
    table.bytes = arena_new(arena, classes * table.count, sizeof *table.bytes);
    table.objects = arena_new(arena, classes * 3, sizeof *table.objects);
    memset(table.bytes, 0xff, classes * table.count * sizeof *table.bytes);
    const Histogram *histogram = measurements->histograms.items;
    for (size_t column = 0; column < table.count; column++) {
        const LevelPoint *total = &totals->items[column * (totals->count - 1) / MAX(table.count - 1, 1U)];
        while (histogram->source != total->source || histogram->date != total->date) histogram++;
        table.columns[column] = histogram;
        for (size_t i = 0; i < histogram->rows.count; i++) {
            ClassCount row = histogram->rows.items[i];
            uint64_t *cell = &table.bytes[row.name * table.count + column];
            *cell = (*cell == UNLISTED ? 0 : *cell) + row.bytes;
            uint64_t *objects = &table.objects[3 * (size_t)row.name];
            if (column == 0) objects[0] += row.objects;
            if (column == (table.count - 1) / 3) objects[1] += row.objects;
            if (column + 1 == table.count) objects[2] += row.objects;
        }
    }
    return table;
}

// A histogram of only the largest classes says nothing of the others.
static Series points_of(const Table *table, const uint64_t *cells, LevelPoint *room) {
    Series series = {.items = room};
    for (size_t i = 0; i < table->count; i++) {
        const Histogram *column = table->columns[i];
        if (cells[i] != UNLISTED || !column->is_partial)
            room[series.count++] = (LevelPoint){.date = column->date,
                                                .value = cells[i] == UNLISTED ? 0 : cells[i],
                                                .source = column->source,
                                                .has_garbage = column->has_garbage};
    }
    return series;
}

static bool is_new(const uint64_t *cells, size_t count) {
    for (size_t i = 0; i <= count / 2 && i + 1 < count; i++)
        if (cells[i] != UNLISTED) return false;
    return count > 1;
}

static int by_gain(const void *left, const void *right) {
    const ClassTrend *a = left, *b = right;
    double x = trend_gain(&a->bytes), y = trend_gain(&b->bytes);
    return x != y                           ? COMPARE(y, x)
           : a->bytes.last != b->bytes.last ? COMPARE(b->bytes.last, a->bytes.last)
                                            : strcmp(a->name, b->name);
}

static void add_classes(Trends *trends, const Measurements *measurements, Arena *arena) {
    if (measurements->histograms.count == 0) {
        trends->histograms = trends->climbing_classes = shape_of(&(Series){0}, NULL, 0, 0);
        return;
    }
    Arena scratch = {0};
    Series totals = totals_of(measurements, &scratch);
    Table table = make_table(measurements, &totals, &scratch);
    LevelPoint room[MOST_HISTOGRAMS];
    uint64_t climbing[MOST_HISTOGRAMS] = {0};
    trends->classes = arena_new(arena, measurements->class_names.count, sizeof *trends->classes);
    for (size_t i = 0; i < measurements->class_names.count; i++) {
        const uint64_t *cells = &table.bytes[i * table.count];
        Series series = points_of(&table, cells, room);
        Trend trend = shape_of(&series, table.sources, LEAST_CLASS_RISE, 0);
        if (trend.first == 0 && trend.last == 0) continue;
        const uint64_t *objects = &table.objects[3 * i];
        uint64_t third = cells[(table.count - 1) / 3];
        const char *name = measurements->class_names.items[i];
        trends->classes[trends->class_count++] =
            (ClassTrend){name,
                         trend,
                         objects[0],
                         objects[2],
                         (double)objects[2] - (double)objects[1],
                         trend.last - (third == UNLISTED ? 0 : (double)third)};
        // A class that is generated at run time has a number in its name.
        trends->starting_classes +=
            series.count == table.count && !strpbrk(name, "0123456789") && is_new(cells, table.count);
        if (trend.shape != TREND_CLIMB || series.count < table.count) continue;
        for (size_t k = 0; k < table.count; k++) climbing[k] += room[k].value;
    }
    if (trends->class_count > 1)
        qsort(trends->classes, trends->class_count, sizeof *trends->classes, by_gain);
    if (trends->starting_classes < MAX((size_t)LEAST_STARTING_CLASSES, trends->class_count / 100))
        trends->starting_classes = 0;
    Series sum = points_of(&table, climbing, room);
    trends->climbing_classes = shape_of(&sum, table.sources, LEAST_CLASSES_RISE, 0);
    trends->histograms = shape_of(&totals, table.sources,
                                  fmax(MB / 2.0, totals.count ? (double)totals.items[0].value / 100 : 0),
                                  (double)measurements->limits[LEVEL_HEAP_FLOOR]);
    // One class may only have taken the place of another.
    if (trends->climbing_classes.shape == TREND_CLIMB &&
        trend_gain(&trends->histograms) < trends->climbing_classes.late_gain / 4 &&
        trends->histograms.late_gain < trends->climbing_classes.late_gain / 4)
        trends->climbing_classes.shape = TREND_LEVEL;
    arena_destroy(&scratch);
}

Trends trends_of(const Measurements *measurements, Arena *arena) {
    const Source *sources = measurements->sources.items;
    Trends trends = {.categories = arena_new(arena, measurements->categories.count, sizeof(Trend))};
    for (Level level = 0; level < LEVEL_COUNT; level++)
        trends.levels[level] = trend_of(&measurements->levels[level], sources, LEAST_RISES[level].size,
                                        LEAST_RISES[level].share, measurements->limits[level]);
    for (size_t i = 0; i < measurements->categories.count; i++)
        trends.categories[i] =
            trend_of(&measurements->categories.items[i].series, sources, LEAST_CATEGORY_RISE, 0.05, 0);
    add_classes(&trends, measurements, arena);
    trends.account = account_of(measurements, trends.categories);
    return trends;
}

Trends trends_of_histograms(const Measurements *measurements, Arena *arena) {
    Trends trends = {0};
    add_classes(&trends, measurements, arena);
    return trends;
}

static bool climbs(const Trend *trend) {
    return trend->shape == TREND_CLIMB && trend->count >= LEAST_POINTS;
}

bool trends_keep_growing(const Trends *trends) {
    const Trend *levels = trends->levels;
    if (trends->starting_classes > 0) return false;
    return climbs(&trends->climbing_classes) || climbs(&levels[LEVEL_HEAP_FLOOR]) ||
           climbs(&levels[LEVEL_METASPACE]) || climbs(&levels[LEVEL_CLASSES]) ||
           climbs(&levels[LEVEL_THREADS]) || climbs(&levels[LEVEL_DIRECT]) ||
           climbs(&trends->account.parts[PART_DIRECT].trend) ||
           climbs(&trends->account.parts[PART_UNEXPLAINED].trend);
}
