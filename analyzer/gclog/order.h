// Puts the files of rotated logs in the order in which they were written.
#pragma once

#include "analyzer/gclog/sources.h"

typedef struct {
    const GcSource *source;
    bool has_events;
    bool begins_run; // It holds a JVM's start, or follows no other file of its run.
} GcPlace;

// Fills one place for each source, oldest first. Fails if two are copies of one log.
bool gc_order_sources(GcSources *sources, GcPlace *places, Error *error);
