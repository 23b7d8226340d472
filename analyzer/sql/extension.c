// The loadable extension: the tables and functions, on a connection whose main database is an index.
#include "analyzer/index/index.h"
#include "analyzer/sql/tables.h"
#include "base/machine.h"

__attribute__((visibility("default"))) int sqlite3_heapsift_init(sqlite3 *database, char **message,
                                                                 const sqlite3_api_routines *api);

static bool attach(sqlite3 *database, Error *error) {
    const char *path = sqlite3_db_filename(database, "main");
    if (!path || !store_is_index(path))
        return error_input(error, "heapsift: the main database is not an index; open DUMP" INDEX_SUFFIX
                                  ", which any heapsift command on the dump makes");
    Heap *heap = index_open(path, &(IndexOptions){.threads = machine_processors()}, error);
    Host *host = heap ? tables_attach(database, query_begin(heap), heap, error) : NULL;
    return host && tables_fill(host, ALL_LISTINGS, error);
}

typedef struct {
    sqlite3 *database;
    bool is_attached;
    Error error;
} Loading;

static void load(void *context) {
    Loading *loading = context;
    loading->is_attached = attach(loading->database, &loading->error);
}

int sqlite3_heapsift_init(sqlite3 *database, char **message, const sqlite3_api_routines *api) {
    SQLITE_EXTENSION_INIT2(api)
    if (sqlite3_exec(database, "SELECT " TABLES_MARK "()", NULL, NULL, NULL) == SQLITE_OK) return SQLITE_OK;
    Loading loading = {.database = database};
    if (recovery_run(load, &loading, &loading.error) && loading.is_attached) return SQLITE_OK;
    *message = sqlite3_mprintf("%s", loading.error.message);
    return SQLITE_ERROR;
}
