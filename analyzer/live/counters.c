#include "analyzer/live/counters.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Both are in the byte order of the machine.
typedef struct {
    uint8_t magic[4];
    uint8_t byte_order, major_version, minor_version, is_ready;
    uint32_t used, overflow;
    uint64_t changed;
    uint32_t first_entry, entry_count;
} Prologue;

typedef struct {
    uint32_t length, name_offset, element_count;
    uint8_t type, flags, unit, variability;
    uint32_t data_offset;
} Entry;

enum { GENERATIONS = 2, SPACES = 3, COLLECTORS = 3, YOUNG = 0, FULL = 1 };

static const char *text_in(const char *entry, uint32_t length, uint32_t offset) {
    return offset < length && memchr(entry + offset, '\0', length - offset) ? entry + offset : NULL;
}

static bool add_entry(Counters *counters, const char *bytes, const Entry *entry) {
    Counter counter = {.name = text_in(bytes, entry->length, entry->name_offset)};
    if (!counter.name) return false;
    if (entry->type == 'B') {
        counter.text = text_in(bytes, entry->length, entry->data_offset);
        if (!counter.text) return false;
    } else if (entry->type == 'J') {
        int64_t number;
        if (entry->data_offset > entry->length - sizeof number) return false;
        memcpy(&number, bytes + entry->data_offset, sizeof number);
        counter.number = (uint64_t)MAX(number, 0);
    }
    ARRAY_PUSH(counters, counter);
    return true;
}

void counters_parse(Counters *counters, const char *bytes, size_t size) {
    counters->count = 0;
    Prologue prologue;
    if (size < sizeof prologue) return;
    memcpy(&prologue, bytes, sizeof prologue);
    if (memcmp(prologue.magic, "\xca\xfe\xc0\xc0", 4) != 0 || prologue.major_version != 2 ||
        !prologue.is_ready)
        return;
    Entry entry;
    for (size_t at = prologue.first_entry;
         counters->count < prologue.entry_count && at <= size - sizeof entry; at += entry.length) {
        memcpy(&entry, bytes + at, sizeof entry);
        if (entry.length < sizeof entry || entry.length > size - at ||
            !add_entry(counters, bytes + at, &entry))
            return;
    }
}

static const Counter *find(const Counters *counters, const char *name) {
    for (size_t i = 0; i < counters->count; i++)
        if (strcmp(counters->items[i].name, name) == 0) return &counters->items[i];
    return NULL;
}

const char *counters_text(const Counters *counters, const char *name) {
    const Counter *counter = find(counters, name);
    return counter ? counter->text : NULL;
}

uint64_t counters_number(const Counters *counters, const char *format, ...) {
    char name[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    const Counter *counter = find(counters, name);
    return counter ? counter->number : 0;
}

static bool has_text(const Counters *counters, const char *name, const char *text) {
    const char *found = counters_text(counters, name);
    return found && strcmp(found, text) == 0;
}

static void read_heap(Gauges *gauges, const Counters *counters) {
    uint64_t limits[GENERATIONS];
    for (int generation = 0; generation < GENERATIONS; generation++) {
        limits[generation] = counters_number(counters, "sun.gc.generation.%d.maxCapacity", generation);
        gauges->heap_committed += counters_number(counters, "sun.gc.generation.%d.capacity", generation);
        for (int space = 0; space < SPACES; space++)
            gauges->heap_used +=
                counters_number(counters, "sun.gc.generation.%d.space.%d.used", generation, space);
    }
    // Serial, Parallel and CMS divide the heap. Under the others, either generation may take all of it.
    bool is_divided = has_text(counters, "sun.gc.generation.0.name", "new");
    // The G1 of JDK 8 adds a few bytes to each size.
    gauges->heap_limit = (is_divided ? limits[0] + limits[1] : MAX(limits[0], limits[1])) / 1024 * 1024;
    gauges->heap_survived = gauges->heap_used;
    bool is_old_full = counters_number(counters, "sun.gc.generation.1.space.0.used") > limits[1] / 100 * 98;
    gauges->has_eden = has_text(counters, "sun.gc.generation.0.space.0.name", "eden");
    if (is_old_full || !gauges->has_eden) return;
    gauges->heap_survived -= counters_number(counters, "sun.gc.generation.0.space.0.used");
    gauges->is_floor = true;
}

Gauges counters_gauges(const Counters *counters) {
    Gauges gauges = {
        .metaspace = counters_number(counters, "sun.gc.metaspace.used"),
        .threads = counters_number(counters, "java.threads.live"),
        .classes = counters_number(counters, "java.cls.loadedClasses") +
                   counters_number(counters, "java.cls.sharedLoadedClasses") -
                   counters_number(counters, "java.cls.unloadedClasses") -
                   counters_number(counters, "java.cls.sharedUnloadedClasses"),
    };
    read_heap(&gauges, counters);
    for (int collector = 0; collector < COLLECTORS; collector++)
        gauges.collections += counters_number(counters, "sun.gc.collector.%d.invocations", collector);
    uint64_t frequency = counters_number(counters, "sun.os.hrt.frequency");
    double tick = frequency ? 1 / (double)frequency : 0;
    uint64_t full_start = counters_number(counters, "sun.gc.collector.%d.lastEntryTime", FULL);
    uint64_t full_end = counters_number(counters, "sun.gc.collector.%d.lastExitTime", FULL);
    // CMS counts the short pauses of its concurrent cycle there too.
    bool has_full = full_end > full_start && !has_text(counters, "sun.gc.collector.1.name", "CMS");
    if (has_full) gauges.full_seconds = (double)(full_end - full_start) * tick;
    gauges.is_floor &=
        has_full && full_end >= counters_number(counters, "sun.gc.collector.%d.lastEntryTime", YOUNG);
    gauges.safepoint_seconds = (double)counters_number(counters, "sun.rt.safepointTime") * tick;
    return gauges;
}
