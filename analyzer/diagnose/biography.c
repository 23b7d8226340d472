#include "analyzer/diagnose/biography.h"

#include "analyzer/heap/collections.h"
#include "base/text.h"

#include <string.h>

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
    Heap *heap;
    int64_t collections, long_idle;
} Clock;

static Clock read_clock(Heap *heap) {
    Clock clock = {heap, 0, 0};
    ObjectIndex last = heap->object_count - 1;
    clock.collections = MAX(
        history_collections(heap, COLUMN_LAST_USED, last) + history_collections(heap, COLUMN_IDLE, last), 0);
    clock.long_idle = MAX(clock.collections / IDLE_PART, LEAST_IDLE);
    return clock;
}

static void tally_use(Tally *tally, const Clock *clock, ObjectIndex object, uint64_t bytes) {
    Heap *heap = clock->heap;
    int64_t born = history_collections(heap, COLUMN_BORN, object),
            idle = history_collections(heap, COLUMN_IDLE, object);
    if (born < 0) return;
    tally->stretches_with_births |= 1U << MIN(born * STRETCHES / (clock->collections + 1), STRETCHES - 1);
    if (idle >= clock->long_idle) {
        tally->idle_bytes += bytes;
        tally->idle_byte_collections += (double)bytes * (double)idle;
    }
    // A collection that grows touches its own tables and nodes, which says nothing of its members.
    ClassIndex klass = heap_class_index(heap, object);
    if (heap->classes.items[klass].element_type == HPROF_OBJECT ||
        collection_kind(heap, klass) != COLLECTION_NONE)
        return;
    tally->member_bytes += bytes;
    if (idle < clock->long_idle &&
        history_collections(heap, COLUMN_LAST_USED, object) - born >= clock->long_idle)
        tally->reused_bytes += bytes;
}

static void tally_object(Tally *tally, const Clock *clock, ObjectIndex object) {
    uint64_t bytes = heap_get(clock->heap, COLUMN_SHALLOW, object),
             site = heap_get(clock->heap, COLUMN_SITE, object);
    tally->bytes += bytes;
    if (site) {
        map_add(&tally->site_bytes, site, bytes);
        map_add(&tally->site_objects, site, 1);
    }
    tally_use(tally, clock, object, bytes);
}

// One suspect may stand for several holdings of one owner.
static bool is_twin(const Heap *heap, const Holdings *holdings, uint32_t index, const Suspect *suspect) {
    double own = (double)holdings->items[suspect->holding].total[MEASURE_BYTES] -
                 suspect_fact(suspect, FACT_REMAINDER);
    return (double)suspect->retained > own &&
           strcmp(holdings->items[index].class_name, suspect->class_name) == 0 &&
           strcmp(holdings_owner(heap, holdings, index), suspect->owner) == 0;
}

// For each holding, the tally of the nearest suspect of that area at or above it, or NULL.
static Tally **assign_holdings(const Heap *heap, const Holdings *holdings, const Findings *findings,
                               Area area, Tally *tallies) {
    Tally **tally_of = memory_new(holdings->count, sizeof *tally_of);
    const Suspect *suspects = findings->suspects.items;
    for (size_t i = 0; i < findings->suspects.count; i++)
        if (suspects[i].area == area) tally_of[suspects[i].holding] = &tallies[i];
    for (uint32_t index = 1; index < holdings->count; index++) {
        for (size_t i = 0; i < findings->suspects.count && !tally_of[index]; i++)
            if (suspects[i].area == area && is_twin(heap, holdings, index, &suspects[i]))
                tally_of[index] = &tallies[i];
        if (!tally_of[index]) tally_of[index] = tally_of[holdings->items[index].parent];
    }
    return tally_of;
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

static void set_facts(Facts *facts, const Tally *tally, const Clock *clock) {
    facts_set(facts, FACT_IDLE_LIMIT, (double)clock->long_idle, NULL);
    facts_set(facts, FACT_IDLE, (double)tally->idle_bytes / (double)MAX(tally->bytes, 1), NULL);
    facts_set(facts, FACT_IDLE_FOR, tally->idle_byte_collections / (double)MAX(tally->idle_bytes, 1), NULL);
    facts_set(facts, FACT_REUSED, (double)tally->reused_bytes / (double)MAX(tally->member_bytes, 1), NULL);
    facts_set(facts, FACT_BIRTHS, (double)__builtin_popcount(tally->stretches_with_births) / STRETCHES, NULL);
}

void biographies_write(Heap *heap, const Holdings *holdings, const uint32_t *holding_of, Findings *findings) {
    Clock clock = read_clock(heap);
    facts_set(&findings->facts, FACT_COLLECTIONS, (double)clock.collections, NULL);
    Tally *tallies = memory_new(findings->suspects.count, sizeof *tallies);
    // Suspects of different areas may overlap.
    for (Area area = 0; area < AREA_THREADS; area++) {
        Tally **tally_of = assign_holdings(heap, holdings, findings, area, tallies);
        for (ObjectIndex object = 0; object < heap->object_count; object++)
            if (tally_of[holding_of[object]]) tally_object(tally_of[holding_of[object]], &clock, object);
        free(tally_of);
    }
    for (size_t i = 0; i < findings->suspects.count; i++) {
        Suspect *suspect = &findings->suspects.items[i];
        // A group of threads has no holding, so one of them speaks for it.
        if (suspect->area == AREA_THREADS) tally_object(&tallies[i], &clock, suspect->object);
        choose_sites(suspect, &tallies[i]);
        // Only of the heap are the bytes what piles up.
        if (history_has_uses(heap) && suspect->area == AREA_HEAP)
            set_facts(&suspect->facts, &tallies[i], &clock);
        map_destroy(&tallies[i].site_bytes);
        map_destroy(&tallies[i].site_objects);
    }
    free(tallies);
}

void biography_save_sites(const Suspect *suspect, uint32_t number, Store *store) {
    if (suspect->site_count == 0) return;
    sqlite3_stmt *insert = store_prepare(store, "INSERT INTO allocations VALUES (?, ?, ?, ?)");
    for (const Allocation *at = suspect->sites; at < suspect->sites + suspect->site_count; at++)
        store_run(store, insert, "uull", number, at->site, at->objects, at->bytes);
    sqlite3_finalize(insert);
}

void biography_load_sites(Suspect *suspect, uint32_t number, Heap *heap) {
    if (!history_has_sites(heap)) return;
    sqlite3_stmt *row = store_prepare(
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

const char *biography_idle_text(const Suspect *suspect, const Facts *of_dump, Arena *arena) {
    ShortText limit = text_count((uint64_t)suspect_fact(suspect, FACT_IDLE_LIMIT));
    if (suspect_fact(suspect, FACT_IDLE) == 0)
        return arena_format(arena, "None of it has gone unused for %s collections.", limit.text);
    return arena_format(
        arena, "%s of it has gone unused for %s collections or more, on average for %s of the %s so far.",
        text_percent(suspect_fact(suspect, FACT_IDLE)).text, limit.text,
        text_count((uint64_t)(suspect_fact(suspect, FACT_IDLE_FOR) + 0.5)).text,
        text_count((uint64_t)of_dump->of[FACT_COLLECTIONS].value).text);
}
