#include "analyzer/sql/listings.h"

#include "analyzer/gclog/table.h"
#include "analyzer/heap/threads.h"

const Listing LISTINGS[] = {
    {"classes",
     "address INTEGER, name TEXT, super INTEGER, loader INTEGER, instances INTEGER, shallow INTEGER, "
     "retained INTEGER",
     "SELECT address, name, address_of(super), address_of(loader), instances, shallow, retained FROM classes",
     {"address", "name", "super"}},
    {"roots", "address INTEGER, kind TEXT", "SELECT address, kind FROM roots", {"address"}},
    {"threads",
     "address INTEGER, name TEXT, state TEXT, is_daemon INTEGER, is_virtual INTEGER, retained INTEGER",
     "SELECT address, thread_name(object), nullif(state, ''), is_daemon, is_virtual, retained_by(object)"
     " FROM threads",
     {"address"}},
    {"frames",
     "thread INTEGER, depth INTEGER, class TEXT, method TEXT, file TEXT, line INTEGER, retained INTEGER",
     "SELECT threads.address, depth, class, method, nullif(file, ''), iif(line > 0, line, NULL), retained"
     " FROM frames CROSS JOIN threads ON id = thread",
     {"thread"}},
    {"locals",
     "thread INTEGER, depth INTEGER, address INTEGER",
     "SELECT threads.address, depth, locals.address FROM locals CROSS JOIN threads ON id = thread",
     {"thread", "address"}},
    {"suspects",
     "rank INTEGER, area TEXT, owner TEXT, class TEXT, address INTEGER, retained INTEGER",
     "SELECT id, area, owner, class, address, retained FROM suspects",
     {NULL}},
    {"gc_events", NULL, "SELECT * FROM gc_events", {NULL}},
};

const size_t LISTING_COUNT = COUNT_OF(LISTINGS);

const char *listing_columns(const Listing *listing, Arena *arena) {
    return listing->columns ? listing->columns : gc_table_columns(arena);
}

static void give_value(sqlite3_context *result, ColumnId column, sqlite3_value *object) {
    if (sqlite3_value_type(object) == SQLITE_INTEGER)
        sqlite3_result_int64(result, (int64_t)heap_get(sqlite3_user_data(result), column,
                                                       (uint64_t)sqlite3_value_int64(object)));
}

static void address_of(sqlite3_context *result, int count, sqlite3_value **arguments) {
    (void)count;
    give_value(result, COLUMN_ADDRESS, *arguments);
}

static void retained_by(sqlite3_context *result, int count, sqlite3_value **arguments) {
    (void)count;
    give_value(result, COLUMN_RETAINED, *arguments);
}

static void thread_name(sqlite3_context *result, int count, sqlite3_value **arguments) {
    (void)count;
    const Heap *heap = sqlite3_user_data(result);
    uint32_t thread = threads_find(heap, (ObjectIndex)sqlite3_value_int64(*arguments));
    if (thread != NO_THREAD)
        sqlite3_result_text(result, threads_list(heap)->items[thread].name, -1, SQLITE_STATIC);
}

// The index's connection serves all queries, and SQLite cannot define a function again while it is in use.
void listings_prepare(const Heap *heap) {
    static const struct {
        const char *name;
        void (*run)(sqlite3_context *result, int count, sqlite3_value **arguments);
    } FUNCTIONS[] = {{"thread_name", thread_name}, {"address_of", address_of}, {"retained_by", retained_by}};
    if (!cache_claim(heap->cache, CACHE_SQL_FUNCTIONS)) return;
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++)
        store_accept(heap->store,
                     sqlite3_create_function(store_database(heap->store), FUNCTIONS[i].name, 1, SQLITE_UTF8,
                                             (void *)heap, FUNCTIONS[i].run, NULL, NULL));
    cache_publish(heap->cache, CACHE_SQL_FUNCTIONS);
}

static bool has_table(Store *store, const char *name) {
    store_lock(store);
    int status =
        sqlite3_table_column_metadata(store_database(store), NULL, name, NULL, NULL, NULL, NULL, NULL, NULL);
    store_unlock(store);
    return status == SQLITE_OK;
}

void listing_read(const Heap *heap, const Listing *listing, ListingSink *sink, void *context) {
    // An index has GC events only once it was given a log.
    if (!listing->columns && !has_table(heap->store, listing->name)) return;
    sqlite3_stmt *row = store_select(heap->store, listing->select);
    // Later releases add columns to the end of an event, and those are null in an earlier one's index.
    int stored = sqlite3_column_count(row), count = listing->columns ? stored : (int)GC_EVENT_FIELD_COUNT;
    ListingCell *cells = memory_new((size_t)count, sizeof *cells);
    while (store_next(heap->store, row)) {
        for (int i = 0; i < count; i++) {
            ListingCell *cell = &cells[i];
            cell->type = i < stored ? sqlite3_column_type(row, i) : SQLITE_NULL;
            if (cell->type == SQLITE_INTEGER) cell->integer = sqlite3_column_int64(row, i);
            if (cell->type == SQLITE_FLOAT) cell->real = sqlite3_column_double(row, i);
            if (cell->type == SQLITE_TEXT) cell->text = store_text(row, i);
        }
        sink(context, cells, count);
    }
    free(cells);
}
