// The text in which `watch` and `capture` keep what they measure. Users keep such folders, so every later
// release must read it. Each line is words of the form KEY=VALUE, and a reader passes over keys that it does
// not know.
//
// A file of samples is a stamp and then a line for each sample. The keys of a sample are the levels' names,
// and each with `_limit` after it. `heap_floor_at_most` is a floor that may hold garbage.
//
//     #heapsift 1 time=1798939596.120 pid=4242 inner_pid=1 started=1798930000.500 java=21.0.5
//     time=1798939597.120 heap_used=81264640 heap_floor_limit=268435456 threads=31 resident=190840832
//
// A stamp also gives its time and its JVM to the output of a JDK tool, or the copy of a file of /proc, that
// follows it. `garbage=1` says that a class histogram was taken without a collection, and `garbage=0` with
// one. A file may hold any number of stamps, each with its report, and its name does not matter.
#pragma once

#include "analyzer/evidence/measurements.h"

#include <stdio.h>

enum { SAMPLES_VERSION = 1 };

typedef enum { GARBAGE_UNKNOWN, GARBAGE_NONE, GARBAGE_COUNTED } Garbage;

typedef struct {
    double date;
    JvmIdentity jvm;
    Garbage garbage; // only before a histogram
} Stamp;

// `{.date = now}` is an empty one.
typedef struct {
    double date;
    uint64_t values[LEVEL_COUNT];
    bool is_known[LEVEL_COUNT];
    uint64_t limits[LEVEL_COUNT]; // 0 is left out. Once in a file is enough.
    // Set the floor only in the first sample after a collection. What a young or a concurrent one leaves has
    // garbage.
    bool floor_has_garbage;
} Sample;

static inline void sample_set(Sample *sample, Level level, uint64_t value) {
    sample->values[level] = value;
    sample->is_known[level] = true;
}

// Each writes one line. The caller checks the stream for errors.
void samples_write_stamp(FILE *stream, const Stamp *stamp);
void samples_write(FILE *stream, const Sample *sample);
// Adds it to the source that was begun last.
void samples_add(Measurements *measurements, const Sample *sample);
