// HotSpot's performance counters, which it keeps in a file under hsperfdata_USER. Reading them costs the JVM
// nothing. The file is the JVM's to write, so nothing in it is trusted.
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

enum { COUNTERS_MOST_BYTES = 2 << 20 }; // the most that -XX:PerfDataMemorySize allows

typedef struct {
    const char *name;
    const char *text; // NULL for a number
    uint64_t number;
} Counter;

typedef ARRAY(Counter) Counters;

// Replaces the counters with those of the bytes, into which they then point. It stops at the first entry that
// is damaged, and finds none in what is no file of counters, or not yet one.
void counters_parse(Counters *counters, const char *bytes, size_t size);
// NULL if there is none.
const char *counters_text(const Counters *counters, const char *name);
// 0 if there is none, or it is negative.
uint64_t counters_number(const Counters *counters, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// What the counters say about memory, under any collector.
typedef struct {
    uint64_t heap_used, heap_committed, heap_limit;
    uint64_t heap_survived; // outside eden, or all of the heap once the old generation is full
    bool is_floor;          // The last collection was of the whole heap, and `heap_survived` is what it left.
    bool has_eden;          // ZGC and Shenandoah have none.
    uint64_t collections;
    uint64_t metaspace, classes, threads;
    double full_seconds;      // of the last collection of the whole heap, or 0
    double safepoint_seconds; // all the time for which the program has been stopped
} Gauges;

Gauges counters_gauges(const Counters *counters);
