#include "analyzer/diagnose/object_history.h"

#include "analyzer/diagnose/shapes.h"
#include "analyzer/heap/history.h"

enum {
    // A heap that runs out is collected several times in a row, while the program can use nothing.
    LEAST_IDLE = 3,
    IDLE_PART = 10, // of all collections
    STRETCHES = 8,  // into which the run is cut
    LEAST_SITE_PERCENT = 2,
};

typedef struct {
    Map site_bytes, site_objects;
    uint64_t bytes, idle_bytes;
    double idle_byte_collections;
    uint64_t member_bytes, reused_bytes;
    unsigned stretches_with_births; // a bit for each
} Tally;

typedef struct {
    const Heap *heap;
    int64_t collections, long_idle;
} Calendar;

static Calendar read_calendar(const Heap *heap) {
    Calendar calendar = {heap, 0, 0};
    ObjectIndex last = heap->object_count - 1;
    calendar.collections = MAX(
        history_collections(heap, COLUMN_LAST_USED, last) + history_collections(heap, COLUMN_IDLE, last), 0);
    calendar.long_idle = MAX(calendar.collections / IDLE_PART, LEAST_IDLE);
    return calendar;
}

static void tally_use(Tally *tally, const Calendar *calendar, ObjectIndex object, uint64_t bytes) {
    const Heap *heap = calendar->heap;
    int64_t born = history_collections(heap, COLUMN_BORN, object),
            idle = history_collections(heap, COLUMN_IDLE, object);
    if (born < 0) return;
    tally->stretches_with_births |= 1U << MIN(born * STRETCHES / (calendar->collections + 1), STRETCHES - 1);
    if (idle >= calendar->long_idle) {
        tally->idle_bytes += bytes;
        tally->idle_byte_collections += (double)bytes * (double)idle;
    }
    // A collection that grows touches its own tables and nodes, which says nothing of its members.
    ClassIndex klass = heap_class_index(heap, object);
    if (heap->classes.items[klass].element_type == HPROF_OBJECT ||
        collection_kind(heap, klass) != COLLECTION_NONE)
        return;
    tally->member_bytes += bytes;
    if (idle < calendar->long_idle &&
        history_collections(heap, COLUMN_LAST_USED, object) - born >= calendar->long_idle)
        tally->reused_bytes += bytes;
}

static void tally_object(Tally *tally, const Calendar *calendar, ObjectIndex object) {
    uint64_t bytes = heap_get(calendar->heap, COLUMN_SHALLOW, object),
             site = heap_get(calendar->heap, COLUMN_SITE, object);
    tally->bytes += bytes;
    if (site) {
        map_add(&tally->site_bytes, site, bytes);
        map_add(&tally->site_objects, site, 1);
    }
    tally_use(tally, calendar, object, bytes);
}

static int compare_allocations(const void *left_item, const void *right_item) {
    const Allocation *left = left_item, *right = right_item;
    return left->bytes != right->bytes ? COMPARE(right->bytes, left->bytes)
                                       : COMPARE(left->site, right->site);
}

static void choose_sites(Suspect *suspect, const Tally *tally) {
    ARRAY(Allocation) large = {0};
    for (size_t i = 0; i < tally->site_bytes.capacity; i++) {
        MapEntry entry = tally->site_bytes.entries[i];
        if (entry.value_plus_one)
            ARRAY_PUSH(&large, (Allocation){(uint32_t)entry.key, map_get(&tally->site_objects, entry.key),
                                            entry.value_plus_one - 1});
    }
    ARRAY_SORT(&large, compare_allocations);
    for (size_t i = 0; i < MIN(large.count, MOST_SITES); i++)
        if (i == 0 || large.items[i].bytes * 100 >= tally->bytes * LEAST_SITE_PERCENT)
            suspect->sites[suspect->site_count++] = large.items[i];
    free(large.items);
}

static void observe_use(Observations *seen, const Tally *tally, const Calendar *calendar) {
    observe(seen, SEEN_IDLE_LIMIT, (double)calendar->long_idle, NULL);
    observe(seen, SEEN_IDLE, (double)tally->idle_bytes / (double)MAX(tally->bytes, 1), NULL);
    observe(seen, SEEN_IDLE_FOR, tally->idle_byte_collections / (double)MAX(tally->idle_bytes, 1), NULL);
    observe(seen, SEEN_REUSED, (double)tally->reused_bytes / (double)MAX(tally->member_bytes, 1), NULL);
    observe(seen, SEEN_BIRTHS, (double)__builtin_popcount(tally->stretches_with_births) / STRETCHES, NULL);
}

void object_history_read(Query *query, const HoldingMap *map, Findings *findings) {
    const Heap *heap = query->heap;
    if (!history_has_sites(heap) && !history_has_uses(heap)) return;
    Calendar calendar = read_calendar(heap);
    observe(&findings->seen, SEEN_COLLECTIONS, (double)calendar.collections, NULL);
    Tally *tallies = memory_new(findings->suspects.count, sizeof *tallies);
    // Suspects of different areas may overlap.
    for (Area area = 0; area < AREA_THREADS; area++) {
        uint32_t *suspect_of = shapes_assign_holdings(heap, findings, area);
        for (ObjectIndex object = 0; object < heap->object_count; object++) {
            uint32_t suspect = suspect_of[holding_map_get(map, object)];
            if (suspect != NO_SUSPECT && findings->suspects.items[suspect].area == area)
                tally_object(&tallies[suspect], &calendar, object);
        }
        free(suspect_of);
    }
    for (size_t i = 0; i < findings->suspects.count; i++) {
        Suspect *suspect = &findings->suspects.items[i];
        // One thread speaks for its group.
        if (suspect->area == AREA_THREADS) tally_object(&tallies[i], &calendar, suspect->object);
        choose_sites(suspect, &tallies[i]);
        // In the other areas it is not these bytes that accumulate.
        if (history_has_uses(heap) && suspect->area == AREA_HEAP)
            observe_use(&suspect->seen, &tallies[i], &calendar);
        map_destroy(&tallies[i].site_bytes);
        map_destroy(&tallies[i].site_objects);
    }
    free(tallies);
}

void object_history_save_sites(const Suspect *suspect, uint32_t number, Store *store) {
    if (suspect->site_count == 0) return;
    sqlite3_stmt *insert = store_prepare(store, "INSERT INTO allocations VALUES (?, ?, ?, ?)");
    for (const Allocation *at = suspect->sites; at < suspect->sites + suspect->site_count; at++)
        store_run(store, insert, "uull", number, at->site, at->objects, at->bytes);
    sqlite3_finalize(insert);
}

void object_history_load_sites(Suspect *suspect, uint32_t number, const Heap *heap) {
    if (!history_has_sites(heap)) return;
    sqlite3_stmt *row = store_select(
        heap->store, "SELECT site, objects, bytes FROM allocations WHERE suspect = ? ORDER BY rowid");
    if (row) sqlite3_bind_int64(row, 1, number);
    while (store_next(heap->store, row)) {
        Allocation allocation = {(uint32_t)store_number(row, 0), store_number(row, 1), store_number(row, 2)};
        if (suspect->site_count < MOST_SITES && history_site(heap, allocation.site))
            suspect->sites[suspect->site_count++] = allocation;
        else
            store_damaged(heap->store, "its allocation sites are wrong");
    }
}
