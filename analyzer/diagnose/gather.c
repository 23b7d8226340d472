#include "analyzer/diagnose/gather.h"

#include "analyzer/diagnose/holders.h"
#include "analyzer/diagnose/leaked_objects.h"
#include "analyzer/diagnose/native_memory.h"
#include "analyzer/diagnose/object_history.h"
#include "analyzer/diagnose/probes.h"
#include "analyzer/diagnose/resources.h"
#include "analyzer/diagnose/shapes.h"
#include "analyzer/diagnose/thread_groups.h"
#include "analyzer/heap/history.h"
#include "base/pages.h"

enum { MOST_STORED = 1000 };

// `map` is NULL where the holdings come from an index.
static void find_suspects(Query *query, HoldingMap *map, Findings *findings) {
    for (Area area = 0; area < AREA_NONE; area++)
        if (resources_are_notable(findings, area)) shapes_find(query, map, area, findings);
    if (map) leaked_objects_find(query, map, findings);
    thread_groups_find(query->heap, map, findings);
    Timeline timeline = timeline_read(query, map, findings);
    // Only a history needs the map again, and the probes can use its memory.
    if (map && !history_has_sites(query->heap) && !history_has_uses(query->heap)) PAGES_DROP(map->state_of);
    for (size_t i = 0; i < findings->suspects.count; i++)
        probes_examine(query, findings, &findings->suspects.items[i], &timeline);
    timeline_record(&timeline, findings);
    timeline_destroy(&timeline);
    holders_find(query, findings);
    if (map) object_history_read(query, map, findings);
}

static void save(const Heap *heap, const Findings *findings) {
    holdings_save(&findings->holdings, heap->store);
    sqlite3_stmt *insert =
        store_prepare(heap->store, "INSERT INTO suspects VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");
    observations_save(&findings->seen, 0, heap->store);
    for (uint32_t id = 1; id <= findings->suspects.count; id++) {
        const Suspect *suspect = &findings->suspects.items[id - 1];
        store_run(heap->store, insert, "utttlluuu", id, AREA_NAMES[suspect->area], suspect->owner,
                  suspect->class_name, heap_get(heap, COLUMN_ADDRESS, suspect->object), suspect->bytes,
                  suspect->object, suspect->holding, (uint32_t)suspect->lifetime);
        observations_save(&suspect->seen, id, heap->store);
        object_history_save_sites(suspect, id, heap->store);
        holders_save(suspect, id, heap->store);
    }
    sqlite3_finalize(insert);
}

static void complete_index(Query *query) {
    Findings findings = {.seen = observations_none()};
    NativeMemory native = native_memory_find(query);
    Charges charges = resources_observe(query, &findings);
    native_memory_charge(&native, &charges);
    leaked_objects_charge(query, &charges);
    HoldingMap map;
    findings.holdings = holdings_build(query, charges.items, charges.count, &map, &findings.arena);
    free(charges.items);
    native_memory_observe(query, &native, &map, &findings);
    free(native.items);
    find_suspects(query, &map, &findings);
    holding_map_destroy(&map);
    save(query->heap, &findings);
    findings_destroy(&findings);
}

Heap *gather_open_heap(const char *path, IndexOptions options, Error *error) {
    options.complete = complete_index;
    options.facts_version = FACTS_VERSION;
    return index_open(path, &options, error);
}

// Without their observations.
static Suspects load_suspects(const Heap *heap, Findings *findings) {
    Suspects suspects = {0};
    sqlite3_stmt *row =
        store_select(heap->store, "SELECT area, owner, class, retained, object, holding, tenure"
                                  " FROM suspects ORDER BY id");
    while (store_next(heap->store, row)) {
        Suspect suspect = {.area = area_named(store_text(row, 0)),
                           .owner = arena_text(&findings->arena, store_text(row, 1)),
                           .class_name = arena_text(&findings->arena, store_text(row, 2)),
                           .bytes = store_number(row, 3),
                           .object = store_index(row, 4, heap->object_count),
                           .holding = store_index(row, 5, findings->holdings.count),
                           .lifetime = (Lifetime)MIN(store_number(row, 6), LIFETIME_OTHER),
                           .seen = observations_none()};
        if (suspect.object == NO_OBJECT || suspect.holding == UINT32_MAX || suspect.area == AREA_NONE ||
            suspects.count == MOST_STORED)
            store_damaged(heap->store, "its suspects are wrong");
        else
            ARRAY_PUSH(&suspects, suspect);
    }
    return suspects;
}

static void load_details(const Heap *heap, Findings *findings, Suspect *suspect, uint32_t number) {
    observations_load(&suspect->seen, number, heap->provenance.facts_version, heap->store, &findings->arena);
    object_history_load_sites(suspect, number, heap);
}

// What only the dump could tell is taken from the stored suspect at the same place, if it still means the
// same.
static void gather_again(Query *query, Findings *findings, Suspects stored) {
    const Heap *heap = query->heap;
    free(resources_observe(query, findings).items);
    observations_load(&findings->seen, 0, heap->provenance.facts_version, heap->store, &findings->arena);
    find_suspects(query, NULL, findings);
    for (size_t i = 0; i < findings->suspects.count; i++) {
        Suspect *suspect = &findings->suspects.items[i];
        for (uint32_t k = 0; k < stored.count; k++)
            if (stored.items[k].object == suspect->object && stored.items[k].area == suspect->area) {
                load_details(heap, findings, suspect, k + 1);
                break;
            }
    }
    free(stored.items);
}

Findings gather_findings(Query *query) {
    const Heap *heap = query->heap;
    Findings findings = {.seen = observations_none()};
    findings.holdings = holdings_load(heap, &findings.arena);
    Suspects stored = load_suspects(heap, &findings);
    const Provenance *provenance = &heap->provenance;
    if (provenance->facts_version != FACTS_VERSION ||
        (heap->knowledge->is_customised && provenance->knowledge_digest != heap->knowledge->digest)) {
        gather_again(query, &findings, stored);
        return findings;
    }
    findings.suspects = stored;
    observations_load(&findings.seen, 0, FACTS_VERSION, heap->store, &findings.arena);
    for (uint32_t i = 0; i < stored.count; i++) {
        load_details(heap, &findings, &stored.items[i], i + 1);
        holders_load(&stored.items[i], i + 1, heap);
    }
    return findings;
}

Suspect gather_suspect_at(Query *query, Findings *findings, uint32_t holding) {
    Suspect suspect = shapes_suspect_at(query, NULL, findings, holding);
    probes_examine(query, findings, &suspect, &(Timeline){0});
    return suspect;
}
