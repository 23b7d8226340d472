// An inverted index on a column, in memory: from a value to the rows that have it, and the rows in the
// order of their values. Rows are objects, or edges for COLUMN_TARGET and COLUMN_SLOT.
//
// Rows with one value share a key. It is the value itself, with three exceptions: objects without a dominator
// have the count of objects as their key, large sizes that lie close together share one, and slots have the
// keys of vias.h.
#pragma once

#include "analyzer/heap/inverse.h"
#include "analyzer/sql/vias.h"

// The Numbers that it gives are valid until it is destroyed.
typedef struct Lookups Lookups;

Lookups *lookups_create(Query *query, Vias *vias);
void lookups_destroy(Lookups *lookups);

// The rows with that key, in ascending order of value and then of row. The first few questions scan the
// column, and the next inverts all of it, so that a join is never quadratic.
Numbers lookup_rows(Lookups *lookups, ColumnId column, uint32_t key);

// All keys, in the order in which SQL sorts their values. For COLUMN_ADDRESS they are the objects.
Numbers lookup_keys(Lookups *lookups, ColumnId column);
// The part of those that may have values from `lowest` to `highest`, for a column of sizes or objects.
Numbers lookup_keys_between(Lookups *lookups, ColumnId column, int64_t lowest, int64_t highest);
// The part with that name, for COLUMN_CLASS and COLUMN_REACHABILITY.
Numbers lookup_keys_named(Lookups *lookups, ColumnId column, const char *name);

// All objects in the order of their class or reachability, and then of another column.
Numbers lookup_objects_by_two(Lookups *lookups, ColumnId named, ColumnId next);
