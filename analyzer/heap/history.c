#include "analyzer/heap/history.h"

static void load_sites(Heap *heap) {
    ARRAY(Site) sites = {0};
    ARRAY_PUSH(&sites, (Site){0});
    for (sqlite3_stmt *row = store_prepare(heap->store, "SELECT name, file, line FROM sites ORDER BY id");
         store_next(heap->store, row);)
        ARRAY_PUSH(&sites, (Site){arena_text(&heap->arena, store_text(row, 0)),
                                  arena_text(&heap->arena, store_text(row, 1)), sqlite3_column_int(row, 2)});
    heap->sites = arena_copy(&heap->arena, sites.items, sites.count, sizeof(Site));
    heap->site_count = sites.count;
    free(sites.items);
}

const Site *history_site(Heap *heap, uint64_t number) {
    if (number == 0) return NULL;
    if (!heap->sites) load_sites(heap);
    return number < heap->site_count ? &heap->sites[number] : NULL;
}
