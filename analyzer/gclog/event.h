// The one event model that every GC log dialect is read into. docs/gc-logs.md defines its fields.
//
// Sizes are bytes and times are seconds. What a log does not say is GC_UNKNOWN in an integer, NAN in a
// double and empty in a label. Labels hold only letters, digits, spaces and ".:()_-+/", and start with a
// letter or digit, so they need no escaping in any output.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { GC_UNKNOWN = -1 };
// A log without ids is taken to begin with its JVM if its first event comes within this many seconds.
enum { GC_LATEST_FIRST_EVENT = 60 };

typedef struct {
    char text[48];
} GcLabel;

// The kinds up to GC_PHASE stop the application.
typedef enum {
    GC_YOUNG,
    GC_MIXED,       // The young generation and a part of the old.
    GC_FULL,        // The whole heap.
    GC_DEGENERATED, // A concurrent cycle that had to be finished in a pause.
    GC_REMARK,      // Ends a marking whose garbage later collections or a sweep give back.
    GC_PHASE,       // Any other pause of a concurrent collector.
    GC_CYCLE,       // A concurrent collection that covers the old objects.
    GC_YOUNG_CYCLE,
    GC_STALL, // One thread waited for memory.
    GC_OUT_OF_MEMORY,
    GC_EXIT,
    GC_KIND_COUNT
} GcKind;

typedef enum {
    GC_PROMOTION_FAILURE = 1 << 0,
    GC_CONCURRENT_MODE_FAILURE = 1 << 1,
    GC_EVACUATION_FAILURE = 1 << 2,
    GC_METASPACE_FULL = 1 << 3,
} GcFlag;

enum { GC_FLAG_COUNT = 4 };

// The names of a cycle or degenerated pause of generational Shenandoah that covers one generation. An old
// cycle only marks, and the young ones after it free the garbage.
#define GC_NAME_YOUNG "Young"
#define GC_NAME_OLD "Old"

typedef struct {
    int64_t before, after, capacity;
} GcSpace;

typedef struct {
    GcKind kind;
    unsigned flags;
    int64_t run;     // Counts the JVM runs in the input, from 1.
    int64_t id;      // The JVM's own number for the collection.
    double time;     // The start, since the JVM's start, or since the first event if only dates are logged.
    double date;     // The start, since 1970.
    double duration; // Always known for a pause.
    double user, system, real; // As the operating system timed it.
    GcSpace heap, young, old, metaspace;
    int64_t humongous; // What G1's humongous regions hold afterwards.
    int64_t live;      // What marking found alive in the whole heap.
    int64_t freed; // Given where the application went on allocating, so that before - after is too little.
    int64_t requested; // The allocation that failed.
    GcLabel name, cause;
    GcLabel area;  // What ran out: "heap", "metaspace", "direct" or "threads".
    GcLabel phase; // The longest of a pause's phases (phases.h).
    double phase_duration;
} GcEvent;

// What the log has said so far about the JVM that wrote it.
typedef struct {
    GcLabel collector, version;
    int64_t heap_max, metaspace_max;
    int64_t zone; // Of the log's dates, in seconds east of UTC.
} GcJvm;

// Receives events in the order in which they ended. The pointers last only for the call.
typedef struct {
    void (*accept)(void *context, const GcEvent *event, const GcJvm *jvm);
    void *context;
} GcSink;

// Values in which everything is unknown.
extern const GcEvent GC_BLANK_EVENT;
extern const GcJvm GC_BLANK_JVM;

extern const char *const GC_KIND_NAMES[GC_KIND_COUNT];
// By bit number.
extern const char *const GC_FLAG_NAMES[GC_FLAG_COUNT];

static inline bool gc_is_pause(GcKind kind) {
    return kind <= GC_PHASE;
}

static inline bool gc_is_cycle(GcKind kind) {
    return kind == GC_CYCLE || kind == GC_YOUNG_CYCLE;
}

static inline double gc_or_zero(double seconds) {
    return isnan(seconds) ? 0 : seconds;
}

// The feature release, such as 8 or 17, or 0 if the log does not tell.
int gc_jdk_of(const GcJvm *jvm);

// Cuts the text to fit, and replaces what a label may not hold.
void gc_label_set(GcLabel *label, const char *text, size_t length);
GcLabel gc_label(const char *text);

// The fields of an event, as JSON Lines, CSV and SQL all name them.
typedef enum {
    GC_FIELD_KIND,
    GC_FIELD_FLAGS,
    GC_FIELD_INTEGER,
    GC_FIELD_SECONDS,
    GC_FIELD_DATE,
    GC_FIELD_LABEL
} GcFieldType;

typedef struct {
    const char *name;
    GcFieldType type;
    size_t offset;
} GcField;

extern const GcField GC_EVENT_FIELDS[], GC_JVM_FIELDS[];
extern const size_t GC_EVENT_FIELD_COUNT, GC_JVM_FIELD_COUNT;

enum { GC_FORMAT_VERSION = 1 };
#define GC_FORMAT_NAME "heapsift-gc"
