// Keeps GC events in SQLite.
#pragma once

#include "analyzer/gclog/summary.h"

#include <sqlite3.h>

// The columns of `gc_events`: "event TEXT, run INTEGER, ...".
const char *gc_table_columns(Arena *arena);

// Does what gc_summarize does and, in the same pass, replaces the table `gc_events` of the database with the
// events. On failure the database is as it was.
GcSummary *gc_summarize_into_table(sqlite3 *database, const char *const *paths, size_t count, Error *error);
