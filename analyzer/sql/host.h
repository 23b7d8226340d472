// A heap as the guest of one SQLite connection: what its tables and functions share.
//
// The program that loads the extension may have its own copy of SQLite, while the index is read with the
// system's. So a file that includes this header calls the host's copy, and must not touch the store's
// statements.
#pragma once

#include "analyzer/sql/lookup.h"

#include <sqlite3ext.h>

SQLITE_EXTENSION_INIT3

enum { RECENT_BITS = 10 };

typedef struct {
    Heap *heap;
    bool owns_heap;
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

// Registers field(), string(), size() and the functions of history. Returns a SQLite status.
int functions_register(Host *host);
