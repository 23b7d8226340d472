// What the tables and functions of one SQLite connection share.
//
// The program that loads the extension may have its own copy of SQLite, while the index is read with the
// system's. So a file that includes this header calls the host's copy, and must not touch the store's
// statements.
#pragma once

#include "analyzer/sql/lookup.h"
#include "base/recovery.h"

#include <sqlite3ext.h>

SQLITE_EXTENSION_INIT3

enum { RECENT_BITS = 10 };

typedef struct {
    Query *query;
    Heap *opened;   // by the extension, which then owns it and the query; otherwise NULL
    bool is_broken; // a call was abandoned, so the heap may only be closed
    sqlite3 *database;
    Vias *vias;
    Lookups *lookups;
    Error failure; // why a statement failed, if the heap was the cause
    // Most addresses that a query asks about are ones that it was just given, so those need no search.
    struct {
        HprofId address;
        ObjectIndex object_plus_one;
    } recent[1 << RECENT_BITS];
    Arena scratch;
    unsigned scratch_uses;
    unsigned filled_listings; // a bit for each
} Host;

// The extension runs inside another program, and must not end it.
static inline bool host_is_extension(const Host *host) {
    return host->opened;
}

// The object at a function's argument, given as a number or as text like '0x7ff00010'; otherwise NO_OBJECT.
ObjectIndex host_object(Host *host, sqlite3_value *address);
// The object whose address equals the value as SQLite compares them, for which '0x7ff00010' is text and no
// number. A lookup must use this, or it would match rows that a scan does not.
ObjectIndex host_object_equal_to(Host *host, sqlite3_value *value);
// NULL for NO_OBJECT.
void host_give_address(Host *host, sqlite3_context *result, ObjectIndex object);
// An arena for what is needed only until the next call.
Arena *host_scratch(Host *host);
// If nothing read so far is in doubt. Otherwise it sets `failure`.
bool host_is_sound(Host *host);

// Every call from SQLite that may allocate runs through this. In the extension, running out of memory then
// sets `failure`, and this and all later calls return false.
bool host_run(Host *host, RecoveryBody *body, void *context);

typedef void HostFunction(sqlite3_context *result, int count, sqlite3_value **arguments);
// The same for a scalar function whose user data is the host. A failure becomes its result.
void host_call(HostFunction *function, sqlite3_context *result, int count, sqlite3_value **arguments);

// Registers field(), string(), size() and the functions of history. Returns a SQLite status.
int functions_register(Host *host);
