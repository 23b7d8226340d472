#include "analyzer/sql/tables.h"

#include "analyzer/sql/cursor.h"
#include "analyzer/sql/listings.h"

#include <strings.h>

SQLITE_EXTENSION_INIT1

typedef struct {
    Host *host;
    const Listing *listing;
    sqlite3_stmt *insert;
    int status;
} Filling;

static int execute(const Host *host, const char *sql) {
    return sqlite3_exec(host->database, sql, NULL, NULL, NULL);
}

static void destroy_host(void *item) {
    Host *host = item;
    if (host->lookups) lookups_destroy(host->lookups);
    if (host->vias) vias_destroy(host->vias);
    if (host_is_extension(host)) query_end(host->query);
    heap_close(host->opened);
    arena_destroy(&host->scratch);
    free(host);
}

static void give_version(sqlite3_context *result, int count, sqlite3_value **arguments) {
    (void)count, (void)arguments;
    sqlite3_result_text(result, HEAPSIFT_VERSION, -1, SQLITE_STATIC);
}

typedef struct {
    Host *host;
    int status;
} Creation;

static void create_tables(void *context) {
    Creation *creation = context;
    Host *host = creation->host;
    host->vias = vias_create(host->query);
    host->lookups = lookups_create(host->query, host->vias);
    listings_prepare(host->query->heap);
    int status = functions_register(host);
    for (size_t i = 0; i < VIRTUAL_TABLE_COUNT && status == SQLITE_OK; i++)
        status = cursor_create_table(host, &VIRTUAL_TABLES[i]);
    for (size_t i = 0; i < LISTING_COUNT && status == SQLITE_OK; i++) {
        Arena *arena = host_scratch(host);
        status = execute(host, arena_format(arena, "CREATE TEMP TABLE %s(%s)", LISTINGS[i].name,
                                            listing_columns(&LISTINGS[i], arena)));
    }
    creation->status = status;
}

Host *tables_attach(sqlite3 *database, Query *query, Heap *opened, Error *error) {
    Host *host = memory_new(1, sizeof *host);
    *host = (Host){.query = query, .opened = opened, .database = database};
    // This function's destructor ties the host to the connection. It also runs if the call fails.
    Creation creation = {host, sqlite3_create_function_v2(database, TABLES_MARK, 0, SQLITE_UTF8, host,
                                                          give_version, NULL, NULL, destroy_host)};
    if (creation.status == SQLITE_OK && !host_run(host, create_tables, &creation))
        *error = host->failure;
    else if (creation.status != SQLITE_OK)
        error_environment(error, "cannot create the SQL tables: %s", sqlite3_errmsg(database));
    else
        return host;
    return NULL;
}

unsigned tables_listing_bit(const char *name) {
    for (size_t i = 0; i < LISTING_COUNT; i++)
        if (strcasecmp(LISTINGS[i].name, name) == 0) return 1U << i;
    return 0;
}

static void prepare_insert(Filling *filling, int count) {
    Arena *arena = host_scratch(filling->host);
    const char *marks = "?";
    while (--count > 0) marks = arena_format(arena, "%s, ?", marks);
    const char *sql = arena_format(arena, "INSERT INTO temp.%s VALUES (%s)", filling->listing->name, marks);
    filling->status = sqlite3_prepare_v2(filling->host->database, sql, -1, &filling->insert, NULL);
}

static void insert_row(void *context, const ListingCell *cells, int count) {
    Filling *filling = context;
    if (filling->status == SQLITE_OK && !filling->insert) prepare_insert(filling, count);
    if (filling->status != SQLITE_OK) return;
    for (int i = 0; i < count; i++) {
        switch (cells[i].type) {
        case SQLITE_INTEGER: sqlite3_bind_int64(filling->insert, i + 1, cells[i].integer); break;
        case SQLITE_FLOAT: sqlite3_bind_double(filling->insert, i + 1, cells[i].real); break;
        case SQLITE_TEXT: sqlite3_bind_text(filling->insert, i + 1, cells[i].text, -1, SQLITE_STATIC); break;
        default: sqlite3_bind_null(filling->insert, i + 1);
        }
    }
    sqlite3_step(filling->insert);
    filling->status = sqlite3_reset(filling->insert);
}

static void copy_listing(void *context) {
    Filling *filling = context;
    Host *host = filling->host;
    const Listing *listing = filling->listing;
    listing_read(host->query->heap, listing, insert_row, filling);
    for (size_t i = 0; i < COUNT_OF(listing->keys) && listing->keys[i] && filling->status == SQLITE_OK; i++)
        filling->status =
            execute(host, arena_format(host_scratch(host), "CREATE INDEX temp.%s_by_%s ON %s(%s)",
                                       listing->name, listing->keys[i], listing->name, listing->keys[i]));
}

static bool fill(Host *host, const Listing *listing, Error *error) {
    Filling filling = {host, listing, NULL, execute(host, "SAVEPOINT heapsift")};
    bool has_run = host_run(host, copy_listing, &filling);
    sqlite3_finalize(filling.insert);
    if (!has_run) *error = host->failure;
    bool ok =
        has_run && query_check(host->query, error) &&
        (filling.status == SQLITE_OK || error_environment(error, "cannot fill the table %s: %s",
                                                          listing->name, sqlite3_errstr(filling.status)));
    execute(host, ok ? "RELEASE heapsift" : "ROLLBACK TO heapsift; RELEASE heapsift");
    return ok;
}

bool tables_fill(Host *host, unsigned listings, Error *error) {
    for (size_t i = 0; i < LISTING_COUNT; i++) {
        if (!((listings & ~host->filled_listings) >> i & 1)) continue;
        if (!fill(host, &LISTINGS[i], error)) return false;
        host->filled_listings |= 1U << i;
    }
    return true;
}
