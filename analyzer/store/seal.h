// Checksums over the ordinary tables of an index. SQLite notices damage to a file's structure, but not to the
// values in its rows; the packed columns have checksums of their own.
//
// A table is verified when a statement first names it, so a command pays only for those that it reads. A scan
// verifies a table while it reads it. Either marks the store if the table has changed.
#pragma once

#include "analyzer/store/store.h"

typedef struct {
    // A stale one is of a table in a new index that has not been scanned since it was written.
    enum { SEAL_STALE, SEAL_UNREAD, SEAL_NAMED, SEAL_VERIFIED } state;
    uint64_t checksum;
} Seal;

// The last step of a build. Tables that are added later are free.
void seal_apply(Store *store);

enum { MOST_TABLE_COLUMNS = 16 };

typedef struct {
    bool is_number;   // a whole one
    uint64_t number;  // or 0
    const char *text; // or empty; it lasts until the next row
} TableCell;

typedef struct {
    TableCell cells[MOST_TABLE_COLUMNS]; // in the order of the schema
    Store *store;
    Seal *seal;
    sqlite3_stmt *row;
    uint64_t checksum;
} TableScan;

// All rows of one of SEALED_TABLES, in their stored order. The scan must be run to its end.
TableScan table_scan(Store *store, const char *table);
bool table_next(TableScan *scan);

// An index below `limit`, or UINT32_MAX for NULL and anything else.
static inline uint32_t cell_index(TableCell cell, uint64_t limit) {
    return cell.is_number && cell.number < limit ? (uint32_t)cell.number : UINT32_MAX;
}

// ---- For the store itself.

// One for each of SEALED_TABLES.
Seal *store_seals(Store *store);
// For an index that exists.
void seals_load(Store *store);
// From now on, notes which tables each statement reads or changes.
void seals_watch(Store *store);
// Verifies the tables that statements have named since the last call.
void seals_verify_named(Store *store);
