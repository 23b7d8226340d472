// The levels of a running JVM that cost it nothing to read: from its counters, its process and its container.
#pragma once

#include "analyzer/evidence/samples.h"
#include "analyzer/live/launch.h"

// A new one has only the first two set.
typedef struct {
    Jvm *jvm;
    const Launch *launch;
    Gauges gauges; // as of the last sample; all 0 without counters
    bool has_sampled;
} Sampler;

// What a collection that we caused has left is not given as a floor, since a histogram has it exactly.
Sample sampler_take(Sampler *sampler, bool has_caused_collection);
