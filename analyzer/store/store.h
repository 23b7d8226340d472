// The index as a SQLite file: its life on disk, and short forms for statements.
//
// Failures are sticky. After one, writes do nothing and reads find nothing, so that callers need not check
// each step; whoever uses the results asks store_check() first. Damage is final, but the machine's failure to
// read the file can be cleared with store_retry().
#pragma once

#include "analyzer/store/blob_pages.h"
#include "analyzer/store/chunk_memory.h"
#include "analyzer/store/seal.h"
#include "base/error.h"

#include <sqlite3.h>
#include <stdint.h>

typedef struct Store Store;

// Starts a new index under a temporary name, private to its owner. Waits while another process builds the
// same one. With no path the index is not kept. Returns NULL on failure.
Store *store_create(const char *path, Error *error);
// The last step of a build: stores the checksums of seal.h. Tables that are added later have none.
void store_seal(Store *store);
// Gives a created index its name, and leaves it open for reading.
bool store_commit(Store *store, Error *error);
// Opens an index of this release's format for reading. Returns NULL on failure.
Store *store_open(const char *path, Error *error);
// Removes a created index that was not committed. Accepts NULL.
void store_close(Store *store);

// Whether the file is a heapsift index of any version, sound or not.
bool store_is_index(const char *path);

bool store_check(Store *store, Error *error);
// Records that the index contradicts itself.
void store_damaged(Store *store, const char *cause);
bool store_is_damaged(Store *store);
// Clears a failure to read a finished index, and returns whether there was one. Nothing may be reading, and
// whatever was read since the failure must be thrown away.
bool store_retry(Store *store);

sqlite3 *store_database(Store *store);
// The file, for reading alone, or -1.
int store_descriptor(Store *store);
// These two may be used only under the lock.
BlobPages store_blob_pages(Store *store);
ChunkMemory *store_chunk_memory(Store *store);
// Threads that share the store hold this around their use of a statement.
void store_lock(Store *store);
bool store_try_lock(Store *store);
// Undoes every lock of this thread, after a call was abandoned (base/recovery.h).
void store_unlock_all(Store *store);
void store_unlock(Store *store);
// Records a failure if `status` is one, and returns whether it is not.
bool store_accept(Store *store, int status);

// NULL after a failure, which the other functions accept. Release it with sqlite3_finalize().
sqlite3_stmt *store_prepare(Store *store, const char *sql);
// Runs a statement with one value for each letter of `types`: u is a uint32_t, l a uint64_t, d a double, t a
// text or NULL, and o a uint32_t index where UINT32_MAX is stored as NULL.
void store_run(Store *store, sqlite3_stmt *statement, const char *types, ...);

// Fills one of SEALED_TABLES, which must be empty, with all its rows in order. That is twice as fast as
// store_run(), and sealing need not read them again.
typedef struct {
    Store *store;
    sqlite3_stmt *insert;
    const char *types; // as for store_run(), and those that the columns have
    int bound_values;
    Seal *seal;
    uint64_t checksum;
} StoreRows;

StoreRows store_rows_begin(Store *store, const char *table, const char *types);
// Its texts must last until store_rows_end().
void store_rows_add(StoreRows *rows, ...);
void store_rows_end(StoreRows *rows);

// Prepares a statement whose rows are then all read with store_next(). This thread holds the lock until then.
sqlite3_stmt *store_select(Store *store, const char *sql);
// Steps to the next row. After the last it finalizes the statement and returns false.
bool store_next(Store *store, sqlite3_stmt *statement);

typedef struct {
    TableCell cells[MOST_TABLE_COLUMNS]; // in the order of the schema
    Store *store;
    Seal *seal;
    sqlite3_stmt *row;
    uint64_t checksum;
} TableScan;

// All rows of one of SEALED_TABLES, in their stored order. The scan holds the lock, and must be run to its
// end.
TableScan table_scan(Store *store, const char *table);
bool table_next(TableScan *scan);

static inline uint64_t store_number(sqlite3_stmt *row, int column) {
    return (uint64_t)sqlite3_column_int64(row, column);
}

// An index below `limit`, or UINT32_MAX for NULL and anything else.
static inline uint32_t store_index(sqlite3_stmt *row, int column, uint64_t limit) {
    bool valid = sqlite3_column_type(row, column) == SQLITE_INTEGER && store_number(row, column) < limit;
    return valid ? (uint32_t)store_number(row, column) : UINT32_MAX;
}

// Empty for NULL.
static inline const char *store_text(sqlite3_stmt *row, int column) {
    const unsigned char *text = sqlite3_column_text(row, column);
    return text ? (const char *)text : "";
}
