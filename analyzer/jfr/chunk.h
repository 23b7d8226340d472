// A recording is a row of chunks. Each has its own clock, types and constants: the classes, methods, stacks
// and names that its events refer to by key.
#pragma once

#include "analyzer/jfr/types.h"
#include "base/memory.h"

typedef ARRAY(uint8_t) JfrBuffer;

typedef struct JfrChunk JfrChunk;

// `{0}` is an empty one.
struct JfrChunk {
    double start, duration; // Seconds, the former since 1970.
    int64_t start_ticks;
    double ticks_per_second;
    const JfrChunk *previous; // NULL unless its clock goes on into this one, as within one JVM.
    JfrTypes types;
    // The rest is private.
    JfrBuffer metadata;    // The last such event, which has all types.
    JfrBuffer checkpoints; // The events that hold constants, whole.
    Map *constants;        // For each type, from a key to a place in the checkpoints.
    const JfrType *string_type;
};

// Parses the metadata and indexes the checkpoints. Returns NULL, or else what is damaged.
const char *jfr_chunk_prepare(JfrChunk *chunk);
void jfr_chunk_destroy(JfrChunk *chunk);
