// All that is known of a JVM's memory apart from dumps and GC logs: levels over time, limits, class
// histograms and allocations. Plain data, which the readers of this folder fill; nothing prints.
//
// A reader calls measurements_begin() for each report that it meets, and all that it adds from then on is
// marked with that source. So a source that turns out to be of another run can be taken out again (settle.h).
// Sizes are bytes, and dates are seconds since 1970. An unknown date is NAN, and an unknown limit is 0.
// Nothing here holds a JVM's environment, arguments, properties or data.
#pragma once

#include "analyzer/evidence/allocations.h"
#include "base/arena.h"
#include "base/map.h"

// The names are the keys of a file of samples (samples.h), so none may change.
// clang-format off
#define LEVELS(LEVEL) \
    LEVEL(HEAP_FLOOR, heap_floor)         /* what a collection of the whole heap or the old generation left */ \
    LEVEL(HEAP_USED, heap_used)           /* at any moment, with the garbage */ \
    LEVEL(HEAP_COMMITTED, heap_committed) \
    LEVEL(HEAP_RESIDENT, heap_resident) \
    LEVEL(METASPACE, metaspace)           /* in use, with the class space */ \
    LEVEL(CLASSES, classes)               /* a count: loaded, less unloaded */ \
    LEVEL(THREADS, threads)               /* a count of Java's platform threads */ \
    LEVEL(DIRECT, direct)                 /* direct buffers */ \
    LEVEL(CODE, code)                     /* compiled code */ \
    LEVEL(TRACKED, tracked)               /* all that Native Memory Tracking counts as committed */ \
    LEVEL(RESIDENT, resident)             /* of the process: VmRSS */ \
    LEVEL(RESIDENT_FILES, resident_files) /* the part of that which is mapped files: RssFile */ \
    LEVEL(SWAPPED, swapped) \
    LEVEL(CONTAINER, container)           /* all that the cgroup is charged for */ \
    LEVEL(CONTAINER_CACHE, container_cache) /* the part of that which the kernel can take back */ \
    LEVEL(OOM_KILLS, oom_kills)           /* a count, in the cgroup */
// clang-format on

#define LEVEL(id, name) LEVEL_##id,
typedef enum { LEVELS(LEVEL) LEVEL_COUNT } Level;
#undef LEVEL

extern const char *const LEVEL_NAMES[LEVEL_COUNT];

typedef struct {
    double date; // NAN stands for its source's.
    uint64_t value;
    uint32_t source;
    bool has_garbage; // It is only an upper bound.
    bool has_baseline;
    uint64_t baseline; // the earlier value, in a diff of Native Memory Tracking
} LevelPoint;

typedef ARRAY(LevelPoint) Series;

// One of Native Memory Tracking's categories, with its committed bytes.
typedef struct {
    const char *name; // as the JVM prints it: "Java Heap", "Thread", "Other"
    Series series;
} NativeCategory;

// Which JVM a source is of. What it does not tell is 0 or NULL.
typedef struct {
    uint64_t pid, inner_pid; // The second is the one inside its container, if that differs.
    double start_date;
    const char *java_version; // "21.0.5", "1.8.0_432"
} JvmIdentity;

typedef enum {
    SOURCE_DUMP,
    SOURCE_BASELINE,
    SOURCE_GC_LOG,
    SOURCE_RECORDING,
    SOURCE_SAMPLES,
    SOURCE_HISTOGRAM,
    SOURCE_NATIVE_MEMORY,
    SOURCE_CRASH_LOG,
    SOURCE_THREAD_DUMP,
    SOURCE_FLAGS,
    SOURCE_PROCESS_STATUS,
    SOURCE_MEMORY_MAP,
    SOURCE_CGROUP,
    SOURCE_OTHER, // a file in a folder that is none of these
    SOURCE_KIND_COUNT
} SourceKind;

// Why a JVM ended, from its hs_err log.
typedef enum { CRASH_NONE, CRASH_HEAP, CRASH_METASPACE, CRASH_NATIVE, CRASH_THREADS, CRASH_OTHER } CrashKind;

typedef struct {
    CrashKind kind;
    const char *cause; // one sentence
} Crash;

// How a source came by its date, the surest first.
typedef enum {
    DATE_STATED,
    DATE_LOCAL,      // It names no time zone, and so may be some hours off.
    DATE_OF_FILE,    // when the file was last written
    DATE_ORDER_ONLY, // The date is no more than its place among the sources.
    DATE_KIND_COUNT
} DateKind;

// A file, or one of the reports in it.
typedef struct {
    const char *path;
    SourceKind kind;
    JvmIdentity jvm;
    double date; // of its last measurement
    DateKind date_kind;
    bool has_collections;         // It can be read as a GC log too.
    uint64_t limits[LEVEL_COUNT]; // The heap's is under LEVEL_HEAP_FLOOR.
    const char *added;            // For the report, such as "212 old object samples over 5 min"; may be NULL.
    const char *set_aside;        // Why it is not weighed, or NULL.
    uint64_t heap_reserved;       // It tells the heap's limit where nothing better does.
    Crash crash;
} Source;

typedef struct {
    uint32_t name; // its place in `class_names`
    uint64_t objects, bytes;
} ClassCount;

typedef struct {
    double date; // NAN stands for its source's.
    uint32_t source;
    bool has_garbage;        // No collection came before it.
    bool is_garbage_guessed; // Only its classes tell that.
    bool is_partial;         // It lists only the largest classes, so a missing one is unknown and not 0.
    uint64_t objects, bytes; // of the whole heap, or of its rows if it gives no total
    // A class may have several rows, one for each loader.
    ARRAY(ClassCount) rows;
} Histogram;

// Threads whose names are alike but for their numbers, in one thread dump.
typedef struct {
    const char *name;  // without its data, such as "pool-*-thread-*"
    const char *frame; // the first of one's stack that is not the JDK's, or NULL
    uint64_t count;
    uint32_t source;
} ThreadCount;

// A range of addresses in /proc/PID/smaps.
typedef struct {
    uint64_t start, end, resident;
    uint32_t source;
} Mapping;

// `{0}` is an empty one. Texts live in the arena.
typedef struct {
    ARRAY(Source) sources;
    Series levels[LEVEL_COUNT];
    ARRAY(NativeCategory) categories;
    ARRAY(Histogram) histograms;
    ARRAY(const char *) class_names; // as in a dump's reports: "byte[]", "java.util.HashMap$Node"
    ARRAY(ThreadCount) thread_counts;
    Allocations allocations;
    ARRAY(Mapping) mappings; // until they are settled
    // These three are taken from the sources by measurements_settle().
    JvmIdentity jvm;
    uint64_t limits[LEVEL_COUNT];
    Crash crash;
    Map class_numbers;
    Map own_classes; // the numbers of those that are not the JDK's
    Arena arena;
} Measurements;

// The result lasts until the next source begins. The path is copied.
Source *measurements_begin(Measurements *measurements, SourceKind kind, const char *path);

// The number of the source that was begun last.
static inline uint32_t measurements_source(const Measurements *measurements) {
    return (uint32_t)measurements->sources.count - 1;
}

// Points may come in any order. Returns the new one, which lasts until the next is added.
LevelPoint *measurements_add(Measurements *measurements, Level level, double date, uint64_t value);
// Categories past a limit far above the JVM's own number are left out, and the result is then NULL.
LevelPoint *measurements_add_category(Measurements *measurements, const char *name, double date,
                                      uint64_t bytes);
// An empty one, which lasts until the next is added.
Histogram *measurements_add_histogram(Measurements *measurements, double date);
// Takes the JVM's own spelling too: "[B", "[Ljava.lang.String;", "java/util/Map".
uint32_t measurements_class(Measurements *measurements, const char *name);
// NULL if there is none of that name.
const Series *measurements_category(const Measurements *measurements, const char *name);
void measurements_destroy(Measurements *measurements);
