#include "analyzer/gclog/event.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

#define BLANK_SPACE                                                                                          \
    { .before = GC_UNKNOWN, .after = GC_UNKNOWN, .capacity = GC_UNKNOWN }

const GcEvent GC_BLANK_EVENT = {
    .kind = GC_PHASE,
    .id = GC_UNKNOWN,
    .time = NAN,
    .date = NAN,
    .duration = NAN,
    .user = NAN,
    .system = NAN,
    .real = NAN,
    .heap = BLANK_SPACE,
    .young = BLANK_SPACE,
    .old = BLANK_SPACE,
    .metaspace = BLANK_SPACE,
    .humongous = GC_UNKNOWN,
    .live = GC_UNKNOWN,
    .freed = GC_UNKNOWN,
    .requested = GC_UNKNOWN,
    .phase_duration = NAN,
};

const GcJvm GC_BLANK_JVM = {.heap_max = GC_UNKNOWN, .metaspace_max = GC_UNKNOWN};

const char *const GC_KIND_NAMES[GC_KIND_COUNT] = {
    [GC_YOUNG] = "young",   [GC_MIXED] = "mixed",
    [GC_FULL] = "full",     [GC_DEGENERATED] = "degenerated",
    [GC_REMARK] = "remark", [GC_PHASE] = "phase",
    [GC_CYCLE] = "cycle",   [GC_YOUNG_CYCLE] = "young_cycle",
    [GC_STALL] = "stall",   [GC_OUT_OF_MEMORY] = "out_of_memory",
    [GC_EXIT] = "exit",
};

const char *const GC_FLAG_NAMES[GC_FLAG_COUNT] = {"promotion_failure", "concurrent_mode_failure",
                                                  "evacuation_failure", "metaspace_full"};

const GcField GC_EVENT_FIELDS[] = {
    {"event", GC_FIELD_KIND, offsetof(GcEvent, kind)},
    {"run", GC_FIELD_INTEGER, offsetof(GcEvent, run)},
    {"id", GC_FIELD_INTEGER, offsetof(GcEvent, id)},
    {"time", GC_FIELD_SECONDS, offsetof(GcEvent, time)},
    {"date", GC_FIELD_DATE, offsetof(GcEvent, date)},
    {"duration", GC_FIELD_SECONDS, offsetof(GcEvent, duration)},
    {"name", GC_FIELD_LABEL, offsetof(GcEvent, name)},
    {"cause", GC_FIELD_LABEL, offsetof(GcEvent, cause)},
    {"flags", GC_FIELD_FLAGS, offsetof(GcEvent, flags)},
    {"heap_before", GC_FIELD_INTEGER, offsetof(GcEvent, heap.before)},
    {"heap_after", GC_FIELD_INTEGER, offsetof(GcEvent, heap.after)},
    {"heap_capacity", GC_FIELD_INTEGER, offsetof(GcEvent, heap.capacity)},
    {"young_before", GC_FIELD_INTEGER, offsetof(GcEvent, young.before)},
    {"young_after", GC_FIELD_INTEGER, offsetof(GcEvent, young.after)},
    {"young_capacity", GC_FIELD_INTEGER, offsetof(GcEvent, young.capacity)},
    {"old_before", GC_FIELD_INTEGER, offsetof(GcEvent, old.before)},
    {"old_after", GC_FIELD_INTEGER, offsetof(GcEvent, old.after)},
    {"old_capacity", GC_FIELD_INTEGER, offsetof(GcEvent, old.capacity)},
    {"metaspace_before", GC_FIELD_INTEGER, offsetof(GcEvent, metaspace.before)},
    {"metaspace_after", GC_FIELD_INTEGER, offsetof(GcEvent, metaspace.after)},
    {"metaspace_capacity", GC_FIELD_INTEGER, offsetof(GcEvent, metaspace.capacity)},
    {"humongous", GC_FIELD_INTEGER, offsetof(GcEvent, humongous)},
    {"live", GC_FIELD_INTEGER, offsetof(GcEvent, live)},
    {"freed", GC_FIELD_INTEGER, offsetof(GcEvent, freed)},
    {"user", GC_FIELD_SECONDS, offsetof(GcEvent, user)},
    {"system", GC_FIELD_SECONDS, offsetof(GcEvent, system)},
    {"real", GC_FIELD_SECONDS, offsetof(GcEvent, real)},
    {"area", GC_FIELD_LABEL, offsetof(GcEvent, area)},
    {"requested", GC_FIELD_INTEGER, offsetof(GcEvent, requested)},
    {"phase", GC_FIELD_LABEL, offsetof(GcEvent, phase)},
    {"phase_duration", GC_FIELD_SECONDS, offsetof(GcEvent, phase_duration)},
};
const size_t GC_EVENT_FIELD_COUNT = COUNT_OF(GC_EVENT_FIELDS);

const GcField GC_JVM_FIELDS[] = {
    {"collector", GC_FIELD_LABEL, offsetof(GcJvm, collector)},
    {"jvm_version", GC_FIELD_LABEL, offsetof(GcJvm, version)},
    {"heap_max", GC_FIELD_INTEGER, offsetof(GcJvm, heap_max)},
    {"metaspace_max", GC_FIELD_INTEGER, offsetof(GcJvm, metaspace_max)},
};
const size_t GC_JVM_FIELD_COUNT = COUNT_OF(GC_JVM_FIELDS);

static bool is_alphanumeric(char c) {
    return (unsigned)((c | 0x20) - 'a') < 26 || (unsigned)(c - '0') < 10;
}

void gc_label_set(GcLabel *label, const char *text, size_t length) {
    while (length > 0 && !is_alphanumeric(*text)) text++, length--;
    // Zeroed to the end, so that labels compare as bytes.
    *label = (GcLabel){{0}};
    for (size_t i = 0; i < MIN(length, sizeof label->text - 1); i++) {
        char c = text[i];
        label->text[i] = is_alphanumeric(c) || c == ' ' || (c && strchr(".:()_-+/", c)) ? c : '_';
    }
}

GcLabel gc_label(const char *text) {
    GcLabel label;
    gc_label_set(&label, text, strlen(text));
    return label;
}

// Versions read "1.8.0_472" up to JDK 8, and then "17.0.2".
int gc_jdk_of(const GcJvm *jvm) {
    const char *version = jvm->version.text;
    long release = strtol(version + (strncmp(version, "1.", 2) == 0 ? 2 : 0), NULL, 10);
    return release > 0 && release < 1000 ? (int)release : 0;
}
