// Reads GC logs into a summary.
#pragma once

#include "analyzer/gclog/summary.h"
#include "analyzer/gclog/window.h"

// Reads the logs as gc_read does, and passes each event to `also` as well unless that is NULL.
// Returns NULL on failure.
GcSummary *gc_summarize(const char *const *paths, size_t count, const GcSink *also, Error *error);
GcSummary *gc_summarize_window(const char *const *paths, size_t count, GcWindow window, const GcSink *also,
                               Error *error);
