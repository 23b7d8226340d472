// Checksums over the ordinary tables of an index. SQLite notices damage to a file's structure, but not to the
// values in its rows; the packed columns have checksums of their own.
//
// A table is verified when a statement first names it, so a command pays only for those that it reads. A scan
// verifies a table while it reads it. Either marks the store if the table has changed.
#pragma once

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    // A seal is stale from a write to its table until the next scan of it.
    enum { SEAL_STALE, SEAL_UNREAD, SEAL_NAMED, SEAL_VERIFIED } state;
    uint64_t checksum;
} Seal;

enum { MOST_TABLE_COLUMNS = 16 };

typedef struct {
    bool is_number;   // a whole one
    uint64_t number;  // or 0
    const char *text; // or empty; it lasts until the next row
} TableCell;

// An index below `limit`, or UINT32_MAX for NULL and anything else.
static inline uint32_t cell_index(TableCell cell, uint64_t limit) {
    return cell.is_number && cell.number < limit ? (uint32_t)cell.number : UINT32_MAX;
}

// In these, `seals` has one for each of SEALED_TABLES.

// NULL if the table is not sealed.
Seal *seals_find(Seal *seals, const char *table);
// From now on, notes which tables each statement reads or changes. Accepts a NULL database.
void seals_watch(Seal *seals, sqlite3 *database);

// The checksum with one more value, of that SQLite type.
uint64_t seal_add(uint64_t checksum, int type, const void *bytes, size_t size);
// Reads a row into its cells, and returns the checksum with that row added.
uint64_t seal_read_row(sqlite3_stmt *row, TableCell cells[MOST_TABLE_COLUMNS], uint64_t checksum);
