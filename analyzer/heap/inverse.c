#include "analyzer/heap/inverse.h"

#include "base/pages.h"

// A counting sort. Filling each key's rows from their end leaves `firsts` at their starts.
Inverse inverse_build(Query *query, ColumnId column, uint64_t key_count, KeyReader *read,
                      const void *context) {
    const Column *values = &query->heap->columns[column];
    uint64_t keys[CHUNK_VALUES];
    uint32_t *firsts = pages_new(key_count + 1, sizeof *firsts),
             *rows = pages_new(values->count, sizeof *rows);
    for (uint64_t chunk = 0; chunk < values->chunk_count && !query_is_cancelled(query); chunk++)
        for (size_t i = read(context, column, chunk, keys); i-- > 0;) firsts[keys[i]]++;
    for (uint64_t key = 1; key <= key_count; key++) firsts[key] += firsts[key - 1];
    for (uint64_t chunk = values->chunk_count; chunk-- > 0 && !query_is_cancelled(query);)
        for (size_t i = read(context, column, chunk, keys); i-- > 0;)
            if (firsts[keys[i]] > 0) rows[--firsts[keys[i]]] = (uint32_t)(chunk * CHUNK_VALUES + i);
    // A read that failed in only one of the passes leaves the counts in disorder.
    Error failure;
    if (!query_check(query, &failure)) memset(firsts, 0, (key_count + 1) * sizeof *firsts);
    return (Inverse){firsts, rows};
}

void inverse_destroy(Inverse *inverse) {
    PAGES_DROP(inverse->firsts);
    PAGES_DROP(inverse->rows);
}

size_t inverse_read_objects(const void *context, ColumnId column, uint64_t chunk,
                            uint64_t keys[CHUNK_VALUES]) {
    const Heap *heap = context;
    size_t count = column_read(&heap->columns[column], chunk, keys);
    uint64_t objects = heap->object_count, first = chunk * CHUNK_VALUES;
    if (heap->columns[column].entries[chunk].highest >= objects)
        for (size_t i = 0; i < count; i++) keys[i] = keys[i] < objects ? keys[i] : 0;
    if (column == COLUMN_DOMINATOR)
        for (size_t i = 0; i < count; i++) keys[i] = keys[i] == first + i ? objects : keys[i];
    return count;
}

void inverse_keep(Query *query) {
    static const ColumnId KEPT[] = {COLUMN_TARGET, COLUMN_DOMINATOR};
    const Heap *heap = query->heap;
    for (const ColumnId *column = KEPT; column < KEPT + COUNT_OF(KEPT); column++) {
        uint64_t keys = (uint64_t)heap->object_count + 1, rows = heap->columns[*column].count;
        // As much again is left for the queries.
        if (inverse_kept(heap, *column) || rows > UINT32_MAX ||
            !pages_have_room(2 * (keys + rows) * sizeof(uint32_t)))
            continue;
        Inverse *inverse = &heap->cache->inverses[*column];
        *inverse = inverse_build(query, *column, keys, inverse_read_objects, heap);
        Error failure;
        if (query_check(query, &failure))
            atomic_store(&heap->cache->has_inverse[*column], true);
        else
            inverse_destroy(inverse);
    }
}
