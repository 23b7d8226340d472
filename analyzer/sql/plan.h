// How a virtual table answers SQLite's planner: which constraint it looks up, and in which order rows come.
#pragma once

#include "analyzer/sql/table_kind.h"

typedef struct {
    const char *declaration;
    ColumnId column;
    double rows, share; // one value is guessed to have this many rows, and this share of all
} FieldKind;

extern const FieldKind FIELDS[FIELD_COUNT];

// How a plan finds its rows, the best way first.
typedef enum { BY_EQUAL, BY_NULL, BY_LIKE, BY_GLOB, BY_RANGE, BY_ORDER, BY_TWO_ORDERS, BY_SCAN } Access;

// SQLite carries it from xBestIndex to xFilter as an int.
typedef union {
    struct {
        unsigned access : 4, field : 4, next_field : 4, has_lowest : 1, has_highest : 1, is_descending : 1;
    };
    int number;
} Plan;

typedef struct {
    sqlite3_vtab base;
    Host *host;
    const TableKind *kind;
} Table;

static inline bool field_is_an_object(FieldId field) {
    return field <= FIELD_TARGET;
}

static inline bool field_is_a_name(FieldId field) {
    return field == FIELD_CLASS || field == FIELD_VIA || field == FIELD_REACHABILITY;
}

static inline uint64_t table_row_count(const Heap *heap, const TableKind *kind) {
    return kind->fields[0] == FIELD_SOURCE ? heap->columns[COLUMN_TARGET].count : heap->object_count;
}

// The xBestIndex of a Table.
int plan_best_index(sqlite3_vtab *base, sqlite3_index_info *query);
