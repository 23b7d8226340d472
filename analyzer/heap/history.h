// Where objects were allocated, and when they were born and last used. Most dumps do not say.
#pragma once

#include "analyzer/heap/heap.h"

// The most telling frame of an allocation's stack. Stacks that share that frame share a site.
typedef struct Site {
    const char *name; // "com.acme.Ledger.sort(Ledger.java:31)"
    const char *file; // empty if unknown
    int32_t line;     // not above 0 if unknown
} Site;

static inline bool history_has_sites(const Heap *heap) {
    return heap->columns[COLUMN_SITE].count > 0;
}

static inline bool history_has_uses(const Heap *heap) {
    return heap->columns[COLUMN_BORN].count > 0;
}

// For a value of COLUMN_SITE. NULL if it names none.
const Site *history_site(const Heap *heap, uint64_t number);

// The collections in COLUMN_BORN, COLUMN_LAST_USED or COLUMN_IDLE, or -1 if they are unknown.
static inline int64_t history_collections(const Heap *heap, ColumnId column, ObjectIndex object) {
    return (int64_t)(uint32_t)heap_get(heap, column, object) - 1;
}
