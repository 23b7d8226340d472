// What old object samples show without a dump: groups of objects that have stayed, by their owner where paths
// to GC roots were recorded, and otherwise by their allocating line.
#pragma once

#include "analyzer/evidence/recording_sites.h"

typedef struct {
    const char *class_name; // that most of its samples are of
    const char *owner;      // or NULL
    SampledSites sites;
    uint64_t samples;
    double share; // of all old object samples
    // The time that its samples stand for: each but the first for that since the one before it. Their number
    // says less, since what was loaded at the start may fill the JVM's queue of samples.
    double seconds;
    // They were made all through the time that was sampled. What was loaded once has only early ones, and a
    // cache that evicts only late ones. One that is still filling looks the same as a leak.
    bool accumulates;
} SampledSuspect;

typedef struct {
    SampledSuspect *items; // those that accumulate first, and then those that stand for most time
    size_t count;
} SampledSuspects;

// The result lives in the arena.
SampledSuspects recording_suspects(const Measurements *measurements, const Knowledge *knowledge,
                                   Arena *arena);
