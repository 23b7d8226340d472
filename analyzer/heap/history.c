#include "analyzer/heap/history.h"

static void load_sites(const Heap *heap, HeapCache *cache) {
    ARRAY(Site) sites = {0};
    ARRAY_PUSH(&sites, (Site){0});
    for (sqlite3_stmt *row = store_select(heap->store, "SELECT name, file, line FROM sites ORDER BY id");
         store_next(heap->store, row);)
        ARRAY_PUSH(&sites, (Site){arena_text(&cache->arena, store_text(row, 0)),
                                  arena_text(&cache->arena, store_text(row, 1)), sqlite3_column_int(row, 2)});
    cache->sites = arena_copy(&cache->arena, sites.items, sites.count, sizeof(Site));
    cache->site_count = sites.count;
    free(sites.items);
    cache_publish(cache, CACHE_SITES);
}

const Site *history_site(const Heap *heap, uint64_t number) {
    if (number == 0) return NULL;
    HeapCache *cache = heap->cache;
    if (cache_claim(cache, CACHE_SITES)) load_sites(heap, cache);
    return number < cache->site_count ? &cache->sites[number] : NULL;
}
