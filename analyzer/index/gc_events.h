// The events of GC logs on their way into an index's `gc_events` table.
#pragma once

#include "analyzer/gclog/summary.h"
#include "analyzer/index/index.h"

typedef struct {
    GcSummary *summary;
    sqlite3 *database; // nameless
} GcEvents;

// Without `will_store` it makes only the summary. Destroy the events after a failure too.
bool gc_events_read(GcEvents *events, const char *const *paths, size_t count, bool will_store, Error *error);
// Replaces the table in the index of that dump, or says on standard error that another program has it open.
// An index that the user named in the dump's place is an input, and stays as it is.
bool gc_events_store(const GcEvents *events, const char *dump_path, const IndexOptions *options,
                     Error *error);
void gc_events_destroy(GcEvents *events);
