// Which JVM wrote a recording. Its event jdk.JVMInformation also has its arguments, which are never read.
#pragma once

#include "analyzer/jfr/value.h"

// "21.0.5+11-LTS" or "1.8.0_432-b06", from that event. Empty if it does not tell.
const char *jfr_jvm_version(JfrValue information, Arena *arena);

// When the JVM's clock started, in seconds since 1970. Its GC log counts from there too.
static inline double jfr_jvm_origin(const JfrChunk *chunk) {
    return chunk->start - (double)chunk->start_ticks / chunk->ticks_per_second;
}
