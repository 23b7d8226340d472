// Gives a SQLite connection the tables and functions of docs/sql.md. The tables are in its `temp` schema,
// where they hide the index's own tables of the same names.
#pragma once

#include "analyzer/sql/host.h"

// A function that only a connection with the tables has.
#define TABLES_MARK "heapsift_version"

// The host lives until the connection closes, and in the extension the heap with it. The small tables start
// empty. Returns NULL on failure.
Host *tables_attach(sqlite3 *database, Query *query, Heap *opened, Error *error);

#define ALL_LISTINGS (~0U)

// The bit of a small table, or 0 for any other name.
unsigned tables_listing_bit(const char *name);
// Copies in the rows of those small tables that are still empty. As real tables they get SQLite's own joins.
bool tables_fill(Host *host, unsigned listings, Error *error);
