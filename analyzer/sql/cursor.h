// What the virtual tables share: how they step through objects or edges.
//
// A cursor goes through runs of rows. A run is a list or a range, and the runs come from a list of keys in
// one lookup; so one mechanism serves `=`, ranges, LIKE, ORDER BY and GROUP BY.
#pragma once

#include "analyzer/heap/climb.h"
#include "analyzer/heap/collections.h"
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

typedef struct {
    const uint32_t *items; // NULL for the numbers from `first` on
    uint64_t first, count;
} Run;

struct Cursor {
    sqlite3_vtab_cursor base;
    Host *host;
    Query *query;
    const TableKind *kind;

    uint64_t row; // an object or an edge
    bool is_done, is_descending, must_test;
    Run run;
    uint64_t taken;   // of the run
    FieldId keyed_by; // FIELD_COUNT if the rows do not come by keys
    uint32_t key;     // of the run
    Numbers keys;     // those still to come
    Objects own_keys;

    // What the tables keep. It lasts through all rounds of a join.
    ObjectIndex source; // of the edge last asked about
    ObjectIndex subject;
    char *pattern;
    Trail objects;
    uint64_t *chosen; // a bit for each class or object
    LONG_ARRAY(Entry) entries;
};

// Creates the table in the connection's `temp` schema. Returns a SQLite status.
int cursor_create_table(Host *host, const TableKind *kind);

// Makes the cursor go through the rows that have one of `own_keys` in that field.
void cursor_take_own_keys(Cursor *cursor, FieldId field);

extern const TableKind VIRTUAL_TABLES[];
extern const size_t VIRTUAL_TABLE_COUNT;
