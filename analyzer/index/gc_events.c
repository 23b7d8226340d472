#include "analyzer/index/gc_events.h"

#include "analyzer/gclog/summarize.h"
#include "analyzer/gclog/table.h"

#include <stdio.h>

enum { BUSY_MILLISECONDS = 1000 };

bool gc_events_read(GcEvents *events, const char *const *paths, size_t count, bool will_store, Error *error) {
    if (!will_store) return (events->summary = gc_summarize(paths, count, NULL, error));
    if (sqlite3_open("", &events->database) != SQLITE_OK)
        return error_environment(error, "cannot hold the GC events: %s", sqlite3_errmsg(events->database));
    events->summary = gc_summarize_into_table(events->database, paths, count, error);
    return events->summary;
}

bool gc_events_store(const GcEvents *events, const char *dump_path, const IndexOptions *options,
                     Error *error) {
    Arena arena = {0};
    const char *path =
        store_is_index(dump_path) ? NULL : index_path_of(dump_path, options->index_path, &arena);
    int status = SQLITE_OK;
    if (path && store_is_index(path)) {
        // Without syncs, since the first would wait for the whole of a new index to reach the disk.
        char *sql = sqlite3_mprintf("ATTACH '%q%q' AS heap; PRAGMA heap.synchronous = OFF; BEGIN;"
                                    "DROP TABLE IF EXISTS heap.gc_events;"
                                    "CREATE TABLE heap.gc_events AS SELECT * FROM main.gc_events; COMMIT",
                                    path[0] == '/' ? "" : "./", path);
        sqlite3_busy_timeout(events->database, BUSY_MILLISECONDS);
        status = sqlite3_exec(events->database, sql, NULL, NULL, NULL);
        sqlite3_free(sql);
    }
    // An explorer may have the index open for hours, which is no reason to withhold the diagnosis.
    if (status == SQLITE_BUSY)
        fputs("heapsift: another program has the index open, so SQL's table gc_events stays as it was\n",
              stderr);
    bool ok = status == SQLITE_OK || status == SQLITE_BUSY ||
              error_environment(error, "cannot store the GC events in %s: %s", path, sqlite3_errstr(status));
    arena_destroy(&arena);
    return ok;
}

void gc_events_destroy(GcEvents *events) {
    gc_summary_destroy(events->summary);
    sqlite3_close(events->database);
}
