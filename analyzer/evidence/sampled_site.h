// Allocating lines, each with the number of a flight recording's samples that name it.
#pragma once

#include "analyzer/heap/history.h"

enum { MOST_SAMPLED_SITES = 5 };

typedef struct {
    Site site;
    uint64_t samples;
} SampledSite;

typedef struct {
    SampledSite items[MOST_SAMPLED_SITES]; // those with most samples first
    unsigned count;
} SampledSites;
