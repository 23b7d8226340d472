#include "analyzer/evidence/recording.h"

#include "analyzer/evidence/recording_samples.h"
#include "analyzer/jfr/jvm.h"
#include "analyzer/jfr/reader.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

enum { MOST_POINTS = 2048, MOST_CATEGORIES = 128 };

// A series that keeps every second point whenever it is full, and always the latest.
typedef struct {
    const char *category; // NULL for a level
    Series points;
    LevelPoint latest;
    uint64_t offered;
    unsigned halvings;
} ThinSeries;

typedef struct {
    Measurements *measurements;
    bool has_source;
    ThinSeries levels[LEVEL_COUNT];
    ARRAY(ThinSeries) categories;
    RecordingSamples samples;
    double start;
    JvmIdentity jvm; // as the current chunk tells it
    Arena scratch;   // for one chunk
} Reading;

static Source *source_of(const Reading *reading) {
    return &reading->measurements->sources.items[measurements_source(reading->measurements)];
}

static void offer(ThinSeries *series, JfrValue event, int64_t value) {
    LevelPoint point = {.date = jfr_date(event, "startTime"), .value = (uint64_t)value};
    if (value < 0 || isnan(point.date)) return;
    if (series->offered == 0 || point.date >= series->latest.date) series->latest = point;
    if (series->offered++ % ((uint64_t)1 << series->halvings) != 0) return;
    if (series->points.count == MOST_POINTS) {
        series->points.count /= 2;
        for (size_t i = 0; i < series->points.count; i++)
            series->points.items[i] = series->points.items[2 * i];
        series->halvings++;
    }
    ARRAY_PUSH(&series->points, point);
}

static void hand_over(Measurements *measurements, ThinSeries *series, Level level) {
    Series *points = &series->points;
    if (series->halvings > 0 && points->items[points->count - 1].date < series->latest.date)
        ARRAY_PUSH(points, series->latest);
    for (size_t i = 0; i < points->count; i++)
        if (series->category)
            measurements_add_category(measurements, series->category, points->items[i].date,
                                      points->items[i].value);
        else
            measurements_add(measurements, level, points->items[i].date, points->items[i].value);
    free(points->items);
    *series = (ThinSeries){0};
}

static void offer_field(Reading *reading, Level level, JfrValue event, const char *name) {
    offer(&reading->levels[level], event, jfr_integer(event, name));
}

// The JVM writes -1, or a number near the largest, where there is no limit.
static void set_limit(Reading *reading, Level level, JfrValue event, const char *name) {
    int64_t limit = jfr_integer(event, name);
    if (limit > 0 && limit < (int64_t)1 << 56) source_of(reading)->limits[level] = (uint64_t)limit;
}

static bool is_after_collection(Reading *reading, JfrValue summary) {
    return jfr_text(summary, "when", &reading->scratch)[0] == 'A';
}

static void read_collection(void *reading, JfrValue event) {
    (void)event;
    source_of(reading)->has_collections = true;
}

static void read_heap(void *context, JfrValue event) {
    Reading *reading = context;
    if (!is_after_collection(reading, event)) return;
    offer_field(reading, LEVEL_HEAP_USED, event, "heapUsed");
    offer(&reading->levels[LEVEL_HEAP_COMMITTED], event,
          jfr_integer(jfr_field(event, "heapSpace"), "committedSize"));
}

static void read_metaspace(void *context, JfrValue event) {
    Reading *reading = context;
    if (is_after_collection(reading, event))
        offer(&reading->levels[LEVEL_METASPACE], event, jfr_integer(jfr_field(event, "metaspace"), "used"));
}

static void read_classes(void *context, JfrValue event) {
    Reading *reading = context;
    int64_t loaded = jfr_integer(event, "loadedClassCount"),
            unloaded = jfr_integer(event, "unloadedClassCount");
    if (loaded >= 0 && unloaded >= 0) offer(&reading->levels[LEVEL_CLASSES], event, loaded - unloaded);
}

static void read_threads(void *reading, JfrValue event) {
    offer_field(reading, LEVEL_THREADS, event, "activeCount");
}

static void read_direct_buffers(void *reading, JfrValue event) {
    offer_field(reading, LEVEL_DIRECT, event, "totalCapacity");
    set_limit(reading, LEVEL_DIRECT, event, "maxCapacity");
}

static void read_resident_size(void *reading, JfrValue event) {
    offer_field(reading, LEVEL_RESIDENT, event, "size");
}

static void read_tracked_total(void *reading, JfrValue event) {
    offer_field(reading, LEVEL_TRACKED, event, "committed");
}

static void read_tracked_category(void *context, JfrValue event) {
    Reading *reading = context;
    const char *name = jfr_text(event, "type", &reading->scratch);
    size_t i = 0;
    while (i < reading->categories.count && strcmp(reading->categories.items[i].category, name) != 0) i++;
    if (i == MOST_CATEGORIES || !name[0]) return;
    if (i == reading->categories.count)
        ARRAY_PUSH(&reading->categories,
                   (ThinSeries){.category = arena_text(&reading->measurements->arena, name)});
    offer(&reading->categories.items[i], event, jfr_integer(event, "committed"));
}

// The container's use is left out: it includes the page cache, and a recording does not say how much that is.
static void read_container_limit(void *reading, JfrValue event) {
    set_limit(reading, LEVEL_CONTAINER, event, "memoryLimit");
}

static void read_heap_limit(void *reading, JfrValue event) {
    set_limit(reading, LEVEL_HEAP_FLOOR, event, "maxSize");
}

static void read_flag(void *context, JfrValue event) {
    Reading *reading = context;
    if (strcmp(jfr_text(event, "name", &reading->scratch), "MaxMetaspaceSize") == 0)
        set_limit(reading, LEVEL_METASPACE, event, "value");
}

static void read_old_object(void *context, JfrValue event) {
    Reading *reading = context;
    recording_samples_add_old_object(&reading->samples, event);
}

static void read_allocation_sample(void *context, JfrValue event) {
    Reading *reading = context;
    recording_samples_add_allocation(&reading->samples, event, "weight", true);
}

// The object that did not fit into a thread's last buffer stands for all of the next.
static void read_new_buffer(void *context, JfrValue event) {
    Reading *reading = context;
    recording_samples_add_allocation(&reading->samples, event, "tlabSize", false);
}

static void read_large_allocation(void *context, JfrValue event) {
    Reading *reading = context;
    recording_samples_add_allocation(&reading->samples, event, "allocationSize", false);
}

static const JfrHandler HANDLERS[] = {
    {"jdk.GarbageCollection", read_collection},
    {"jdk.GCHeapSummary", read_heap},
    {"jdk.MetaspaceSummary", read_metaspace},
    {"jdk.ClassLoadingStatistics", read_classes},
    {"jdk.JavaThreadStatistics", read_threads},
    {"jdk.DirectBufferStatistics", read_direct_buffers},
    {"jdk.ResidentSetSize", read_resident_size},
    {"jdk.NativeMemoryUsageTotal", read_tracked_total},
    {"jdk.NativeMemoryUsage", read_tracked_category},
    {"jdk.ContainerConfiguration", read_container_limit},
    {"jdk.GCHeapConfiguration", read_heap_limit},
    {"jdk.UnsignedLongFlag", read_flag},
    {"jdk.OldObjectSample", read_old_object},
    {"jdk.ObjectAllocationSample", read_allocation_sample},
    {"jdk.ObjectAllocationInNewTLAB", read_new_buffer},
    {"jdk.ObjectAllocationOutsideTLAB", read_large_allocation},
};

// The last rows of that table, whose many events are not needed once there are throttled samples.
enum { UNTHROTTLED_HANDLERS = 2 };

static const char *describe(const Reading *reading, bool is_cut, Arena *arena) {
    const Source *source = source_of(reading);
    const RecordingSamples *samples = &reading->samples;
    return arena_format(
        arena, "%s%s%s old object samples%s, and %s allocation samples, over %s%s",
        source->has_collections ? "collections, " : "",
        reading->categories.count > 0 ? "native memory, " : "", text_count(samples->old_objects.count).text,
        recording_samples_lack(samples), text_count(samples->allocation_count).text,
        text_duration(fmax(source->date - reading->start, 0)).text, is_cut ? "; its end is missing" : "");
}

static void end_source(Reading *reading, bool is_cut) {
    Measurements *measurements = reading->measurements;
    if (!reading->has_source) return;
    source_of(reading)->added = describe(reading, is_cut, &measurements->arena);
    for (Level level = 0; level < LEVEL_COUNT; level++)
        hand_over(measurements, &reading->levels[level], level);
    for (size_t i = 0; i < reading->categories.count; i++)
        hand_over(measurements, &reading->categories.items[i], LEVEL_COUNT);
    reading->categories.count = 0;
    recording_samples_finish(&reading->samples);
}

static void read_jvm(void *context, JfrValue event) {
    Reading *reading = context;
    int64_t pid = jfr_integer(event, "pid");
    const char *version = jfr_jvm_version(event, &reading->scratch);
    reading->jvm = (JvmIdentity){.pid = (uint64_t)MAX(pid, 0),
                                 .start_date = fmax(jfr_date(event, "jvmStartTime"), 0),
                                 .java_version = version[0] ? arena_text_of(&reading->measurements->arena,
                                                                            version, strcspn(version, "+-"))
                                                            : NULL};
}

// Files may be joined, so a chunk whose clock does not go on from the last is asked whose it is.
static bool choose_source(Reading *reading, JfrReader *reader, const JfrChunk *chunk, const char *name,
                          Error *error) {
    if (chunk->previous) return true;
    reading->jvm = (JvmIdentity){.start_date = jfr_jvm_origin(chunk)};
    if (!jfr_read_events(reader, &(JfrHandler){"jdk.JVMInformation", read_jvm}, 1, reading, error))
        return false;
    if (reading->has_source && source_of(reading)->jvm.start_date == reading->jvm.start_date) return true;
    end_source(reading, false);
    measurements_begin(reading->measurements, SOURCE_RECORDING, name)->jvm = reading->jvm;
    reading->has_source = true;
    reading->start = chunk->start;
    reading->samples = (RecordingSamples){.measurements = reading->measurements};
    return true;
}

bool recording_read(Measurements *measurements, Stream *stream, const void *start, size_t count,
                    Error *error) {
    JfrReader *reader = jfr_open(stream, start, count);
    Reading reading = {.measurements = measurements};
    bool ok = true;
    for (const JfrChunk *chunk; ok && (ok = jfr_next_chunk(reader, &chunk, error)) && chunk;) {
        ok = choose_source(&reading, reader, chunk, stream_name(stream), error) &&
             jfr_read_events(reader, HANDLERS,
                             COUNT_OF(HANDLERS) - (reading.samples.is_throttled ? UNTHROTTLED_HANDLERS : 0),
                             &reading, error);
        if (ok) source_of(&reading)->date = fmax(source_of(&reading)->date, chunk->start + chunk->duration);
        recording_samples_end_chunk(&reading.samples);
        arena_destroy(&reading.scratch);
    }
    end_source(&reading, jfr_is_cut(reader));
    // Beside other files, such as the finished chunks of its repository, that is no reason to give up.
    Error unreadable;
    if (ok && !jfr_check_readable(reader, &unreadable))
        measurements_begin(measurements, SOURCE_RECORDING, stream_name(stream))->set_aside =
            "it ends before it says what its events mean";
    free(reading.categories.items);
    jfr_close(reader);
    return ok;
}
