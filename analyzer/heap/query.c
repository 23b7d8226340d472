#include "analyzer/heap/query.h"

#include "base/progress.h"
#include "hprof/open.h"

enum { LEAST_PASSING_STEPS = 1 << 20 };

Query *query_begin(const Heap *heap) {
    Query *query = memory_new(1, sizeof *query);
    query->heap = heap;
    query->passing_steps = LEAST_PASSING_STEPS + 2 * heap->columns[COLUMN_TARGET].count;
    store_lock(heap->store);
    // Open queries may have used what a failed read left behind, so the failure stays until they have all
    // ended.
    if (heap->cache->open_queries == 0 && store_retry(heap->store)) {
        for (ColumnId id = 0; id < COLUMN_COUNT; id++) column_unload(&heap->columns[id]);
        cache_drop_doubtful(heap->cache);
    }
    heap->cache->open_queries++;
    store_unlock(heap->store);
    return query;
}

void query_end(Query *query) {
    if (!query) return;
    store_lock(query->heap->store);
    query->heap->cache->open_queries--;
    store_unlock(query->heap->store);
    hprof_window_destroy(&query->window);
    map_destroy(&query->method_names);
    arena_destroy(&query->arena);
    free(query);
}

bool query_check(Query *query, Error *error) {
    if (query_is_cancelled(query)) return error_environment(error, "the query was cancelled");
    const Error *failure = query->failure.kind != ERROR_NONE ? &query->failure : &query->window.failure;
    if (failure->kind == ERROR_NONE) return store_check(query->heap->store, error);
    *error = *failure;
    return false;
}

void query_fail(Query *query, const Error *cause) {
    if (query->failure.kind == ERROR_NONE) query->failure = *cause;
}

const HprofFile *query_open_dump(Query *query) {
    const Heap *heap = query->heap;
    HeapCache *cache = heap->cache;
    if (query->failure.kind != ERROR_NONE) return NULL;
    pthread_mutex_lock(&cache->dump_lock);
    if (!cache->dump && heap->dump_path)
        cache->dump = hprof_file_open(heap->dump_path, heap->dump_access, &query->failure);
    query->window.file = cache->dump;
    pthread_mutex_unlock(&cache->dump_lock);
    return query->window.file;
}

void query_set_progress(Query *query, QueryProgress progress) {
    atomic_store(&query->done, progress.done);
    atomic_store(&query->total, progress.total);
    atomic_store(&query->step, progress.step);
}

// The terminal's bar follows too. It is drawn only by a command, which has one query at a time.
void query_begin_step(Query *query, const char *label, uint64_t total) {
    query_set_progress(query, (QueryProgress){label, 0, total});
    progress_begin(label, total);
}

bool query_advance(Query *query, uint64_t amount) {
    atomic_fetch_add_explicit(&query->done, amount, memory_order_relaxed);
    progress_advance(amount);
    return !query_is_cancelled(query);
}

QueryProgress query_progress(const Query *query) {
    QueryProgress progress = {atomic_load(&query->step), atomic_load(&query->done),
                              atomic_load(&query->total)};
    // The three are not read at one instant, so they may be of different steps.
    if (progress.total > 0) progress.done = MIN(progress.done, progress.total);
    return progress;
}
