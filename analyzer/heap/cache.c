#include "analyzer/heap/cache.h"

#include "base/pages.h"
#include "hprof/open.h"

#include <assert.h>

HeapCache *cache_create(Store *store, size_t class_count) {
    HeapCache *cache = memory_new(1, sizeof *cache);
    cache->store = store;
    cache->class_count = class_count;
    cache->roles = arena_new(&cache->arena, class_count, sizeof *cache->roles);
    pthread_mutex_init(&cache->lists_lock, NULL);
    pthread_mutex_init(&cache->dump_lock, NULL);
    return cache;
}

static void drop(HeapCache *cache, CachePart part) {
    if (part == CACHE_THREADS) {
        pages_free(cache->threads.items);
        cache->threads = (Threads){0};
        map_destroy(&cache->threads_by_object);
    } else if (part == CACHE_FRAMES) {
        stacks_destroy(&cache->stacks);
        map_destroy(&cache->locals_by_object);
    } else if (part == CACHE_CLASS_ADDRESSES) {
        map_destroy(&cache->classes_by_address);
    }
    cache->is_in_doubt[part] = false;
    atomic_store(&cache->is_made[part], false);
}

void cache_destroy(HeapCache *cache) {
    assert(cache->open_queries == 0);
    for (CachePart part = 0; part < CACHE_PART_COUNT; part++) drop(cache, part);
    map_destroy(&cache->root_kinds);
    for (ColumnId id = 0; id < COLUMN_COUNT; id++) {
        pages_free(cache->inverses[id].firsts);
        pages_free(cache->inverses[id].rows);
    }
    for (KeptList *list = cache->lists; list < cache->lists + KEPT_LISTS; list++) {
        free(list->name);
        free(list->items);
    }
    pthread_mutex_destroy(&cache->lists_lock);
    hprof_file_close(cache->dump);
    pthread_mutex_destroy(&cache->dump_lock);
    arena_destroy(&cache->arena);
    free(cache);
}

bool cache_lock_if_missing(HeapCache *cache, CachePart part) {
    store_lock(cache->store);
    bool is_missing = !cache_has(cache, part);
    if (!is_missing) store_unlock(cache->store);
    return is_missing;
}

void cache_publish(HeapCache *cache, CachePart part) {
    assert(!cache_has(cache, part));
    Error ignored;
    cache->is_in_doubt[part] = !store_check(cache->store, &ignored);
    atomic_store(&cache->is_made[part], true);
    store_unlock(cache->store);
}

void cache_drop_doubtful(HeapCache *cache) {
    assert(cache->open_queries == 0);
    for (CachePart part = 0; part < CACHE_PART_COUNT; part++)
        if (cache->is_in_doubt[part]) drop(cache, part);
    for (size_t i = 0; i < cache->class_count; i++) atomic_store(&cache->roles[i], NULL);
}
