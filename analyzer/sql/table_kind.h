// What a virtual table is: its columns, and how its rows are found.
#pragma once

#include "analyzer/sql/host.h"

typedef struct Cursor Cursor;

// Each table names its columns by these. Up to FIELD_REACHABILITY they can be looked up.
typedef enum {
    FIELD_ADDRESS,
    FIELD_SOURCE,
    FIELD_DOMINATOR,
    FIELD_TARGET,
    FIELD_CLASS,
    FIELD_VIA,
    FIELD_RETAINED,
    FIELD_SHALLOW,
    FIELD_REACHABILITY,
    FIELD_DEPTH,
    FIELD_KEY,
    FIELD_VALUE,
    FIELD_COUNT
} FieldId;

enum { MOST_FIELDS = 8 };

typedef struct {
    const char *name;
    FieldId fields[MOST_FIELDS];
    int field_count;
    void (*give)(Cursor *cursor, FieldId field, sqlite3_context *result);

    // The rest is for a table-valued function.
    const char *parameter; // what messages call it
    // Sets the run or the keys of all its rows.
    void (*start)(Cursor *cursor, sqlite3_value *argument);
    // If its rows are objects, these let a join look them up: one prepares, and the other tests.
    void (*choose)(Cursor *cursor, sqlite3_value *argument);
    bool (*has)(Cursor *cursor, ObjectIndex object);
    bool comes_by_class; // in the order of the names
} TableKind;
