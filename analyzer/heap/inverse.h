// A column turned around, in memory: from a key to the rows that have it, in ascending order. It takes four
// bytes for each row and each key.
//
// A heap that stays open for long can keep those of its references and of its dominator tree. Searches and
// SQL then use them in place of scans, and give the same answers.
#pragma once

#include "analyzer/heap/query.h"

typedef struct {
    const uint32_t *items;
    uint64_t count;
} Numbers;

// Gives the keys of one chunk of rows, each below the count of keys, and returns how many there are.
typedef size_t KeyReader(const void *context, ColumnId column, uint64_t chunk, uint64_t keys[CHUNK_VALUES]);

// After a failure or a cancellation, no key has any rows.
Inverse inverse_build(Query *query, ColumnId column, uint64_t key_count, KeyReader *read,
                      const void *context);
void inverse_destroy(Inverse *inverse);

static inline Numbers inverse_rows(const Inverse *inverse, uint64_t key) {
    return (Numbers){inverse->rows + inverse->firsts[key], inverse->firsts[key + 1] - inverse->firsts[key]};
}

// For COLUMN_TARGET and COLUMN_DOMINATOR, with the heap as the context. The key is the object that the row
// names, or the count of objects for one that has no dominator.
KeyReader inverse_read_objects;

// Makes the heap keep both, as far as memory allows. One thread may do so while others run queries.
void inverse_keep(Query *query);
// NULL if the heap does not keep that one, or not yet.
static inline const Inverse *inverse_kept(const Heap *heap, ColumnId column) {
    return atomic_load(&heap->cache->has_inverse[column]) ? &heap->cache->inverses[column] : NULL;
}
