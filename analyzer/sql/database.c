#include "analyzer/sql/database.h"

// Like the code of an extension, this folder calls SQLite through the routines that it is handed, and only
// this file, which is never part of the extension, calls the library itself.
#define SQLITE_CORE
#include "analyzer/sql/cursor.h"
#include "analyzer/sql/listings.h"
#include "analyzer/sql/tables.h"
#include "base/nearest.h"

#include <pthread.h>
#include <string.h>

extern const sqlite3_api_routines *sqlite3_api;

enum { STEPS_BETWEEN_CHECKS = 10000 };

struct Database {
    sqlite3 *connection;
    Host *host;
    bool is_guarded;          // while the statement is the user's
    unsigned wanted_listings; // those that it reads
};

static int keep_routines(sqlite3 *connection, char **message, const sqlite3_api_routines *routines) {
    (void)connection, (void)message;
    sqlite3_api = routines;
    return SQLITE_OK;
}

// SQLite hands its routines only to an extension, as a connection opens.
static void fetch_routines(void) {
    sqlite3 *connection;
    sqlite3_auto_extension((void (*)(void))keep_routines);
    sqlite3_open(":memory:", &connection);
    sqlite3_cancel_auto_extension((void (*)(void))keep_routines);
    sqlite3_close(connection);
    if (!sqlite3_api) memory_exhausted(0);
}

// sqlite3_stmt_readonly() catches whatever writes a table, and this the rest.
static int authorize(void *context, int action, const char *subject, const char *detail, const char *schema,
                     const char *view) {
    (void)detail, (void)schema, (void)view;
    Database *database = context;
    if (!database->is_guarded) return SQLITE_OK;
    switch (action) {
    case SQLITE_READ: database->wanted_listings |= tables_listing_bit(subject); return SQLITE_OK;
    case SQLITE_PRAGMA:
        return text_has_word("table_info table_xinfo table_list function_list", subject) ? SQLITE_OK
                                                                                         : SQLITE_DENY;
    case SQLITE_ATTACH:
    case SQLITE_DETACH:
    case SQLITE_TRANSACTION:
    case SQLITE_SAVEPOINT:
    case SQLITE_REINDEX:
    case SQLITE_ANALYZE: return SQLITE_DENY;
    default: return SQLITE_OK;
    }
}

static bool connect_to(Database *database, const char *output, unsigned threads, uint64_t max_memory) {
    // Each sorting thread takes as much as the cache, and the small tables twice that.
    enum { MOST_CACHE_KB = 16384, LEAST_CACHE_KB = 512, PARTS_OF_LIMIT = 8 };
    uint64_t spare_kb = max_memory ? max_memory / 1024 / PARTS_OF_LIMIT / (threads + 2) : UINT64_MAX;
    unsigned cache_kb = (unsigned)MAX(MIN(spare_kb, MOST_CACHE_KB), LEAST_CACHE_KB);
    // A relative name could begin with "file:", which SQLite would read as a URI.
    char *path =
        output ? sqlite3_mprintf("%s%s", output[0] == '/' ? "" : "./", output) : sqlite3_mprintf(":memory:");
    char *settings =
        sqlite3_mprintf("PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                        "PRAGMA secure_delete = OFF; PRAGMA temp.cache_size = -%u;"
                        "PRAGMA cache_size = -%u; PRAGMA threads = %u",
                        2 * cache_kb, cache_kb, threads - 1);
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fetch_routines);
    // The output has a lock of its own.
    int status = sqlite3_open_v2(path, &database->connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                                 "unix-none");
    if (status == SQLITE_OK) status = sqlite3_exec(database->connection, settings, NULL, NULL, NULL);
    sqlite3_free(settings);
    sqlite3_free(path);
    return status == SQLITE_OK;
}

static int is_cancelled(void *query) {
    return query_is_cancelled(query);
}

Database *database_open(Query *query, const char *output, uint64_t max_memory, Error *error) {
    Database *database = memory_new(1, sizeof *database);
    if (connect_to(database, output, MAX(query->heap->threads, 1), max_memory))
        database->host = tables_attach(database->connection, query, NULL, error);
    else
        error_environment(error, "cannot start SQLite: %s", sqlite3_errmsg(database->connection));
    if (!database->host) {
        database_close(database);
        return NULL;
    }
    sqlite3_limit(database->connection, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_db_config(database->connection, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    sqlite3_db_config(database->connection, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    sqlite3_progress_handler(database->connection, STEPS_BETWEEN_CHECKS, is_cancelled, query);
    sqlite3_set_authorizer(database->connection, authorize, database);
    return database;
}

void database_close(Database *database) {
    if (!database) return;
    sqlite3_close(database->connection);
    free(database);
}

static bool refuse_writing(Error *error) {
    return error_input(error, "SQL: the heap is read-only, and only queries run here; `heapsift export` "
                              "makes a copy that can be changed");
}

static bool explain_missing_table(const char *name, Error *error) {
    Nearest nearest = {.word = name};
    for (size_t i = 0; i < VIRTUAL_TABLE_COUNT; i++) nearest_offer(&nearest, VIRTUAL_TABLES[i].name);
    for (size_t i = 0; i < LISTING_COUNT; i++) nearest_offer(&nearest, LISTINGS[i].name);
    if (nearest.name)
        return error_input(error, "SQL: no such table: %s; did you mean %s?", name, nearest.name);
    return error_input(error, "SQL: no such table: %s; the objects of a class are in instances('%s')", name,
                       name);
}

static bool explain_failure(Database *database, Error *error) {
    static const char NO_TABLE[] = "no such table: ";
    Error *cause = &database->host->failure;
    int status = sqlite3_errcode(database->connection);
    const char *message = sqlite3_errmsg(database->connection);
    if (cause->kind != ERROR_NONE) {
        *error = *cause;
        cause->kind = ERROR_NONE;
        return false;
    }
    if (status == SQLITE_INTERRUPT && !query_check(database->host->query, error)) return false;
    if (status == SQLITE_AUTH || text_ends_with(message, "may not be modified")) return refuse_writing(error);
    if (text_starts_with(message, NO_TABLE)) return explain_missing_table(message + strlen(NO_TABLE), error);
    if (status == SQLITE_NOMEM || status == SQLITE_FULL || status == SQLITE_IOERR ||
        status == SQLITE_CANTOPEN)
        return error_environment(error, "SQL: %s", message);
    return error_input(error, "SQL: %s", message);
}

static DocValue cell_of(sqlite3_value *value, Arena *arena) {
    switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER: return doc_integer(sqlite3_value_int64(value));
    case SQLITE_FLOAT: return doc_real(sqlite3_value_double(value));
    case SQLITE_TEXT: return doc_text((const char *)sqlite3_value_text(value));
    case SQLITE_BLOB: break;
    default: return doc_null();
    }
    const uint8_t *bytes = sqlite3_value_blob(value);
    size_t size = (size_t)sqlite3_value_bytes(value);
    char *hex = arena_new(arena, 2 * size + 1, 1);
    for (size_t i = 0; i < 2 * size; i++) hex[i] = "0123456789ABCDEF"[bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    return doc_text(hex);
}

// They are the keys of a JSON object, so a repeated one gets a number, as in a subquery.
static const char **distinct_names(sqlite3_stmt *statement, size_t count, Arena *arena) {
    const char **names = arena_new(arena, count, sizeof *names);
    Map taken = {0};
    for (size_t i = 0; i < count; i++) {
        const char *name = names[i] = arena_text(arena, sqlite3_column_name(statement, (int)i));
        for (unsigned repeat = 1; map_add(&taken, map_text_key(names[i]), 1) > 1; repeat++)
            names[i] = arena_format(arena, "%s:%u", name, repeat);
    }
    map_destroy(&taken);
    return names;
}

static bool deliver_rows(Database *database, sqlite3_stmt *statement, RowSink sink, Error *error) {
    size_t count = (size_t)sqlite3_column_count(statement);
    Arena arena = {0};
    DocValue *cells = arena_new(&arena, count, sizeof *cells);
    int status = sqlite3_step(statement);
    if (status == SQLITE_ROW || status == SQLITE_DONE)
        sink.begin(sink.context, distinct_names(statement, count, &arena), count);
    for (bool is_wanted = true; is_wanted && status == SQLITE_ROW;) {
        Arena blobs = {0};
        for (size_t i = 0; i < count; i++)
            cells[i] = cell_of(sqlite3_column_value(statement, (int)i), &blobs);
        if ((is_wanted = sink.row(sink.context, cells, count))) status = sqlite3_step(statement);
        arena_destroy(&blobs);
    }
    arena_destroy(&arena);
    return status == SQLITE_ROW || status == SQLITE_DONE ? query_check(database->host->query, error)
                                                         : explain_failure(database, error);
}

bool database_run(Database *database, const char **sql, RowSink sink, Error *error) {
    sqlite3_stmt *statement;
    database->is_guarded = true;
    database->wanted_listings = 0;
    bool ok = sqlite3_prepare_v2(database->connection, *sql, -1, &statement, sql) == SQLITE_OK ||
              explain_failure(database, error);
    database->is_guarded = false;
    if (statement)
        ok = ((sqlite3_stmt_readonly(statement) && sqlite3_column_count(statement) > 0) ||
              refuse_writing(error)) &&
             tables_fill(database->host, database->wanted_listings, error) &&
             deliver_rows(database, statement, sink, error);
    sqlite3_finalize(statement);
    return ok;
}

bool database_is_blank(Database *database, const char *sql) {
    sqlite3_stmt *statement = NULL;
    database->is_guarded = true;
    bool is_blank =
        sqlite3_prepare_v2(database->connection, sql, -1, &statement, NULL) == SQLITE_OK && !statement;
    database->is_guarded = false;
    sqlite3_finalize(statement);
    return is_blank;
}

void database_limit_values(Database *database, int most_bytes) {
    sqlite3_limit(database->connection, SQLITE_LIMIT_LENGTH, most_bytes);
}

bool database_is_complete(const char *sql) {
    return sqlite3_complete(sql);
}

void database_interrupt(Database *database) {
    sqlite3_interrupt(database->connection);
}

const char *database_table_name(size_t position) {
    for (size_t i = 0; i < VIRTUAL_TABLE_COUNT; i++)
        if (!VIRTUAL_TABLES[i].parameter && position-- == 0) return VIRTUAL_TABLES[i].name;
    return position < LISTING_COUNT ? LISTINGS[position].name : NULL;
}

bool database_export(Database *database, const char *table, uint64_t *rows, Error *error) {
    // With the address as the key, rows in its order are appended, and a join needs no index.
    bool is_keyed = strcmp(table, "objects") == 0;
    if (!tables_fill(database->host, tables_listing_bit(table), error)) return false;
    sqlite3_stmt *columns = NULL;
    sqlite3_prepare_v2(
        database->connection,
        "SELECT group_concat(name || ' ' || type || iif(?2 AND cid = 0, ' PRIMARY KEY', ''), ', ')"
        " FROM pragma_table_info(?1, 'temp')",
        -1, &columns, NULL);
    sqlite3_bind_text(columns, 1, table, -1, SQLITE_STATIC);
    sqlite3_bind_int(columns, 2, is_keyed);
    char *sql =
        sqlite3_step(columns) != SQLITE_ROW
            ? NULL
            : sqlite3_mprintf(
                  "CREATE TABLE main.%s(%s); INSERT OR IGNORE INTO main.%s SELECT * FROM temp.%s %s", table,
                  sqlite3_column_text(columns, 0), table, table, is_keyed ? "ORDER BY address" : "");
    sqlite3_finalize(columns);
    int64_t before = sqlite3_total_changes64(database->connection);
    bool ok = (sql && sqlite3_exec(database->connection, sql, NULL, NULL, NULL) == SQLITE_OK) ||
              explain_failure(database, error);
    *rows = (uint64_t)(sqlite3_total_changes64(database->connection) - before);
    sqlite3_free(sql);
    return ok;
}
