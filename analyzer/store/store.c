#include "analyzer/store/store.h"

#include "analyzer/store/schema.h"
#include "base/memory.h"
#include "base/output.h"
#include "hprof/format.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Where SQLite's header keeps PRAGMA user_version and PRAGMA application_id.
enum { VERSION_AT = 60, APPLICATION_AT = 68, HEADER_BYTES = 100, APPLICATION_ID = 0x48534654 };

enum { BUSY_MILLISECONDS = 30000, LOCK_SPINS = 10000, ROWS_AT_A_TIME = 32 };

struct Store {
    sqlite3 *database;
    char *path;
    bool is_draft; // while the index is being built
    Output draft;  // unopened for an index that is not kept
    pthread_mutex_t lock;
    Error failure;
    atomic_bool is_damaged;
    Seal seals[SEALED_TABLE_COUNT];
    int descriptor;
    BlobPages blob_pages;
    int changes; // SQLite's count of them when the blobs' pages were read
    ChunkMemory chunk_memory;
};

TableScan table_scan(Store *store, const char *table) {
    TableScan scan = {.store = store, .seal = seals_find(store->seals, table)};
    for (int i = 0; i < MOST_TABLE_COLUMNS; i++) scan.cells[i].text = "";
    char *query = sqlite3_mprintf("SELECT * FROM \"%w\"", table);
    store_lock(store);
    if (scan.seal->state != SEAL_STALE) scan.seal->state = SEAL_VERIFIED;
    scan.row = store_select(store, query);
    store_unlock(store);
    sqlite3_free(query);
    if (sqlite3_column_count(scan.row) > MOST_TABLE_COLUMNS) store_damaged(store, "a table was changed");
    return scan;
}

// In a new index the checksum is kept, so that sealing need not read the table again.
static void finish_scan(const TableScan *scan) {
    store_lock(scan->store);
    if (scan->seal->state == SEAL_STALE) *scan->seal = (Seal){SEAL_VERIFIED, scan->checksum};
    if (scan->seal->checksum != scan->checksum) store_damaged(scan->store, "a table was changed");
    store_unlock(scan->store);
}

bool table_next(TableScan *scan) {
    if (!store_next(scan->store, scan->row)) {
        finish_scan(scan);
        return false;
    }
    scan->checksum = seal_read_row(scan->row, scan->cells, scan->checksum);
    return true;
}

static void scan_whole(Store *store, const char *table) {
    for (TableScan scan = table_scan(store, table); table_next(&scan);) continue;
}

void store_seal(Store *store) {
    const Seal *seals = store->seals;
    sqlite3_stmt *insert = store_prepare(store, "INSERT INTO seals VALUES (?, ?)");
    for (size_t i = 0; i < SEALED_TABLE_COUNT; i++) {
        if (seals[i].state == SEAL_STALE) scan_whole(store, SEALED_TABLES[i]);
        store_run(store, insert, "tl", SEALED_TABLES[i], seals[i].checksum);
    }
    sqlite3_finalize(insert);
}

static void load_seals(Store *store) {
    size_t found = 0;
    for (sqlite3_stmt *row = store_select(store, "SELECT name, checksum FROM seals");
         store_next(store, row);) {
        Seal *seal = seals_find(store->seals, store_text(row, 0));
        found += seal && seal->state == SEAL_STALE;
        if (seal) *seal = (Seal){SEAL_UNREAD, store_number(row, 1)};
    }
    if (found < SEALED_TABLE_COUNT) store_damaged(store, "its checksums are missing");
}

static void verify_named_tables(Store *store) {
    for (size_t i = 0; i < SEALED_TABLE_COUNT; i++)
        if (store->seals[i].state == SEAL_NAMED) scan_whole(store, SEALED_TABLES[i]);
}

static Store *new_store(const char *path) {
    Store *store = memory_new(1, sizeof *store);
    store->path = memory_copy_text(path);
    store->descriptor = -1;
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&store->lock, &recursive);
    return store;
}

static void connect_to(Store *store, const char *path, int mode) {
    // A relative name could begin with "file:", which SQLite would read as a URI.
    char *plain = sqlite3_mprintf("%s%s", path[0] == '/' || !path[0] ? "" : "./", path);
    // A draft has a lock of its own, so it does without SQLite's.
    const char *locking = store->is_draft ? "unix-none" : NULL;
    store_accept(store, sqlite3_open_v2(plain, &store->database, mode | SQLITE_OPEN_NOMUTEX, locking));
    sqlite3_free(plain);
    store->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (store->database) sqlite3_busy_timeout(store->database, BUSY_MILLISECONDS);
}

static void execute(Store *store, const char *sql) {
    if (store->failure.kind == ERROR_NONE)
        store_accept(store, sqlite3_exec(store->database, sql, NULL, NULL, NULL));
}

static Store *finish_opening(Store *store, Error *error) {
    if (store_check(store, error)) return store;
    store_close(store);
    return NULL;
}

Store *store_create(const char *path, Error *error) {
    Store *store = new_store(path ? path : "in the temporary folder");
    if (path &&
        !output_open(&store->draft, path, OUTPUT_PRIVATE | OUTPUT_NAMED | FILE_INDEX, &store->failure))
        return finish_opening(store, error);
    store->is_draft = true;
    // For an empty name SQLite makes a nameless file.
    connect_to(store, store->draft.partial, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    char *settings =
        sqlite3_mprintf("PRAGMA page_size = %d; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                        "PRAGMA secure_delete = OFF; PRAGMA cache_size = 16; BEGIN;"
                        "PRAGMA application_id = %d; PRAGMA user_version = %d;",
                        INDEX_PAGE_BYTES, APPLICATION_ID, INDEX_FORMAT_VERSION);
    execute(store, settings);
    sqlite3_free(settings);
    execute(store, INDEX_SCHEMA);
    seals_watch(store->seals, store->database);
    return finish_opening(store, error);
}

static void remove_with_journal(const char *path) {
    char *journal = sqlite3_mprintf("%s-journal", path);
    unlink(path);
    unlink(journal);
    sqlite3_free(journal);
}

bool store_commit(Store *store, Error *error) {
    execute(store, "COMMIT");
    if (!store_check(store, error)) return false;
    if (!store->draft.stream) return true;
    if (!output_may_replace(store->draft.path, store->draft.flags, error)) return false;
    // Renaming over a file makes ext4 wait for the disk. Checksums guard the contents instead.
    remove_with_journal(store->draft.path);
    store->is_draft = false;
    return output_commit(&store->draft, error);
}

static bool read_header(const char *path, uint8_t header[HEADER_BYTES]) {
    static const char MAGIC[] = "SQLite format 3";
    struct stat status;
    // Opening a pipe to look at it would cost its writer its reader.
    int descriptor =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0) return false;
    bool is_whole = read(descriptor, header, HEADER_BYTES) == HEADER_BYTES;
    close(descriptor);
    return is_whole && memcmp(header, MAGIC, sizeof MAGIC) == 0 &&
           hprof_u32(header + APPLICATION_AT) == APPLICATION_ID;
}

bool store_is_index(const char *path) {
    uint8_t header[HEADER_BYTES];
    return read_header(path, header);
}

Store *store_open(const char *path, Error *error) {
    output_clear_abandoned(path);
    Store *store = new_store(path);
    uint8_t header[HEADER_BYTES];
    if (!read_header(path, header)) {
        error_input(&store->failure, "%s is not a heapsift index", path);
    } else if (hprof_u32(header + VERSION_AT) != INDEX_FORMAT_VERSION) {
        error_input(&store->failure,
                    "%s has index format %u, and this heapsift reads format %d: upgrade heapsift", path,
                    hprof_u32(header + VERSION_AT), INDEX_FORMAT_VERSION);
    } else {
        connect_to(store, path, SQLITE_OPEN_READONLY);
        // A file that only looks like an index could hide an endless query behind a view.
        if (store->database) sqlite3_db_config(store->database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
        execute(store, "PRAGMA trusted_schema = OFF; PRAGMA cache_size = 32; BEGIN");
        load_seals(store);
        seals_watch(store->seals, store->database);
    }
    return finish_opening(store, error);
}

void store_close(Store *store) {
    if (!store) return;
    sqlite3_close_v2(store->database);
    if (store->descriptor >= 0) close(store->descriptor);
    free(store->blob_pages.pages);
    if (store->is_draft && store->draft.stream) output_discard(&store->draft);
    pthread_mutex_destroy(&store->lock);
    free(store->path);
    free(store);
}

bool store_check(Store *store, Error *error) {
    store_lock(store);
    bool is_sound = store->failure.kind == ERROR_NONE;
    if (!is_sound) *error = store->failure;
    store_unlock(store);
    return is_sound;
}

void store_damaged(Store *store, const char *cause) {
    store_lock(store);
    if (store->failure.kind == ERROR_NONE) {
        error_input(&store->failure, "the index %s is damaged (%s); name its dump to build it again",
                    store->path, cause);
        store->is_damaged = true;
    }
    store_unlock(store);
}

bool store_is_damaged(Store *store) {
    return store->is_damaged;
}

bool store_retry(Store *store) {
    if (store->failure.kind != ERROR_ENVIRONMENT || store->is_draft) return false;
    store->failure.kind = ERROR_NONE;
    for (Seal *seal = store->seals; seal < store->seals + SEALED_TABLE_COUNT; seal++)
        seal->state = SEAL_UNREAD;
    // SQLite may have ended the transaction, which keeps the file from changing under its readers.
    if (sqlite3_get_autocommit(store->database)) execute(store, "BEGIN");
    return true;
}

sqlite3 *store_database(Store *store) {
    return store->database;
}

bool store_try_lock(Store *store) {
    return pthread_mutex_trylock(&store->lock) == 0;
}

int store_descriptor(Store *store) {
    return store->descriptor;
}

BlobPages store_blob_pages(Store *store) {
    if (store->blob_pages.pages && store->changes == sqlite3_total_changes(store->database))
        return store->blob_pages;
    for (sqlite3_stmt *row = store_select(store, "SELECT rootpage FROM sqlite_master WHERE name = 'blobs'");
         store_next(store, row);) {
        if (store->is_draft) store_accept(store, sqlite3_db_cacheflush(store->database));
        BlobPages found = blob_pages_read(store->descriptor, (uint32_t)store_number(row, 0));
        free(store->blob_pages.pages);
        store->blob_pages = found;
        store->changes = sqlite3_total_changes(store->database);
    }
    return store->blob_pages;
}

ChunkMemory *store_chunk_memory(Store *store) {
    return &store->chunk_memory;
}

void store_lock(Store *store) {
    // It is held for a page's read or write, which is over sooner than a sleeping thread wakes.
    for (unsigned spins = 0; spins < LOCK_SPINS; spins++)
        if (store_try_lock(store)) return;
    pthread_mutex_lock(&store->lock);
}

void store_unlock_all(Store *store) {
    while (pthread_mutex_unlock(&store->lock) == 0) continue;
}

void store_unlock(Store *store) {
    pthread_mutex_unlock(&store->lock);
}

bool store_accept(Store *store, int status) {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return true;
    if (store->failure.kind != ERROR_NONE) return false;
    int cause = sqlite3_system_errno(store->database);
    const char *text = status == SQLITE_IOERR && cause ? strerror(cause) : sqlite3_errmsg(store->database);
    if (store->is_draft)
        return error_environment(&store->failure,
                                 "cannot write the index %s: %s; --index FILE puts it elsewhere", store->path,
                                 text);
    if (status == SQLITE_NOMEM || status == SQLITE_BUSY || status == SQLITE_IOERR ||
        status == SQLITE_CANTOPEN)
        return error_environment(&store->failure, "cannot read the index %s: %s", store->path, text);
    store_damaged(store, text);
    return false;
}

sqlite3_stmt *store_prepare(Store *store, const char *sql) {
    sqlite3_stmt *statement = NULL;
    store_lock(store);
    if (store->failure.kind == ERROR_NONE)
        store_accept(store, sqlite3_prepare_v2(store->database, sql, -1, &statement, NULL));
    verify_named_tables(store);
    store_unlock(store);
    return statement;
}

// Returns the checksum with the value added.
static uint64_t bind_value(sqlite3_stmt *statement, int place, char type, va_list *values,
                           uint64_t checksum) {
    if (type == 't') {
        const char *text = va_arg(*values, const char *);
        size_t size = text ? strlen(text) : 0;
        sqlite3_bind_text64(statement, place, text, size, SQLITE_STATIC, SQLITE_UTF8);
        return seal_add(checksum, text ? SQLITE_TEXT : SQLITE_NULL, text, size);
    }
    if (type == 'd') {
        double real = va_arg(*values, double);
        sqlite3_bind_double(statement, place, real);
        return seal_add(checksum, SQLITE_FLOAT, &real, sizeof real);
    }
    uint64_t number = type == 'l' ? va_arg(*values, uint64_t) : va_arg(*values, uint32_t);
    if (type == 'o' && number == UINT32_MAX) {
        sqlite3_bind_null(statement, place);
        return seal_add(checksum, SQLITE_NULL, NULL, 0);
    }
    sqlite3_bind_int64(statement, place, (sqlite3_int64)number);
    return seal_add(checksum, SQLITE_INTEGER, &number, sizeof number);
}

void store_run(Store *store, sqlite3_stmt *statement, const char *types, ...) {
    store_lock(store);
    if (store->failure.kind == ERROR_NONE) {
        va_list values;
        va_start(values, types);
        for (int i = 0; types[i]; i++) bind_value(statement, i + 1, types[i], &values, 0);
        va_end(values);
        store_accept(store, sqlite3_step(statement));
        sqlite3_reset(statement);
    }
    store_unlock(store);
}

StoreRows store_rows_begin(Store *store, const char *table, const char *types) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql, "INSERT INTO %s SELECT * FROM (VALUES ", table);
    for (int row = 0; row < ROWS_AT_A_TIME; row++)
        for (int i = 0; types[i]; i++)
            sqlite3_str_appendf(sql, "%s?%s", i ? ", " : row ? ", (" : "(", types[i + 1] ? "" : ")");
    sqlite3_str_appendall(sql, ") LIMIT ?");
    char *text = sqlite3_str_finish(sql);
    if (!text) memory_exhausted(0);
    StoreRows rows = {store, store_prepare(store, text), types, .seal = seals_find(store->seals, table)};
    sqlite3_free(text);
    return rows;
}

static void insert_bound_rows(StoreRows *rows) {
    int width = (int)strlen(rows->types);
    sqlite3_bind_int(rows->insert, ROWS_AT_A_TIME * width + 1, rows->bound_values / width);
    store_run(rows->store, rows->insert, "");
    rows->bound_values = 0;
}

void store_rows_add(StoreRows *rows, ...) {
    store_lock(rows->store);
    if (rows->insert) {
        va_list values;
        va_start(values, rows);
        int width = 0;
        for (; rows->types[width]; width++)
            rows->checksum =
                bind_value(rows->insert, ++rows->bound_values, rows->types[width], &values, rows->checksum);
        va_end(values);
        if (rows->bound_values == ROWS_AT_A_TIME * width) insert_bound_rows(rows);
    }
    store_unlock(rows->store);
}

void store_rows_end(StoreRows *rows) {
    store_lock(rows->store);
    if (rows->bound_values > 0) insert_bound_rows(rows);
    sqlite3_finalize(rows->insert);
    *rows->seal = (Seal){SEAL_VERIFIED, rows->checksum};
    store_unlock(rows->store);
}

sqlite3_stmt *store_select(Store *store, const char *sql) {
    store_lock(store);
    return store_prepare(store, sql);
}

bool store_next(Store *store, sqlite3_stmt *statement) {
    int status = store->failure.kind == ERROR_NONE ? sqlite3_step(statement) : SQLITE_DONE;
    if (status == SQLITE_ROW) return true;
    store_accept(store, status);
    sqlite3_finalize(statement);
    store_unlock(store);
    return false;
}
