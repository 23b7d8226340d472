// What the virtual tables share: how they step through objects or edges.
//
// A cursor goes through runs of rows. A run is a list or a range, and the runs come from a list of keys in
// one lookup; so one mechanism serves `=`, ranges, LIKE, ORDER BY and GROUP BY.
#pragma once

#include "analyzer/heap/climb.h"
#include "analyzer/heap/collections.h"
#include "analyzer/sql/host.h"
#include "analyzer/sql/table_kind.h"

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
