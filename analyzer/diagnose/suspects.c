#include "analyzer/diagnose/suspects.h"

#include "analyzer/diagnose/biography.h"
#include "analyzer/diagnose/piles.h"
#include "analyzer/diagnose/pools.h"
#include "analyzer/diagnose/probes.h"
#include "analyzer/diagnose/resources.h"
#include "analyzer/heap/threads.h"
#include "base/pages.h"

#include <string.h>

const Measure AREA_MEASURES[AREA_THREADS] = {
    [AREA_HEAP] = MEASURE_BYTES, [AREA_METASPACE] = MEASURE_CLASSES, [AREA_DIRECT] = MEASURE_DIRECT};

static void save(const Findings *findings, Heap *heap) {
    sqlite3_stmt *insert =
        store_prepare(heap->store, "INSERT INTO suspects VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");
    facts_save(&findings->facts, 0, heap->store);
    for (uint32_t id = 1; id <= findings->suspects.count; id++) {
        const Suspect *suspect = &findings->suspects.items[id - 1];
        store_run(heap->store, insert, "utttlluuu", id, AREA_NAMES[suspect->area], suspect->owner,
                  suspect->class_name, heap_get(heap, COLUMN_ADDRESS, suspect->object), suspect->retained,
                  suspect->object, suspect->holding, (uint32_t)suspect->tenure);
        facts_save(&suspect->facts, id, heap->store);
        biography_save_sites(suspect, id, heap->store);
    }
    sqlite3_finalize(insert);
}

void findings_record(Heap *heap) {
    Findings findings = {.facts = facts_none()};
    threads_record_details(heap);
    Provenance *provenance = &heap->provenance;
    provenance->facts_version = FACTS_VERSION;
    provenance->knowledge_digest = heap->knowledge->digest;
    provenance->packs = heap->knowledge->packs.items;
    provenance->pack_count = heap->knowledge->packs.count;
    provenance_save(provenance, heap->store);
    Charges charges = resources_measure(heap, &findings);
    uint32_t *holding_of = history_has_sites(heap) || history_has_uses(heap)
                               ? pages_new(heap->object_count, sizeof *holding_of)
                               : NULL;
    Holdings holdings = holdings_build(heap, charges.items, charges.count, holding_of, &findings.arena);
    free(charges.items);
    holdings_save(&holdings, heap->store);

    piles_find(heap, &holdings, AREA_HEAP, &findings);
    if (resources_are_notable(&findings.facts, AREA_METASPACE))
        piles_find(heap, &holdings, AREA_METASPACE, &findings);
    if (resources_are_notable(&findings.facts, AREA_DIRECT))
        piles_find(heap, &holdings, AREA_DIRECT, &findings);
    for (size_t i = 0; i < findings.suspects.count; i++)
        probes_examine(heap, &findings.suspects.items[i], &findings.arena);
    pools_find_piles(heap, &findings);
    if (holding_of) biographies_write(heap, &holdings, holding_of, &findings);
    pages_free(holding_of);
    save(&findings, heap);
    findings_destroy(&findings);
}

Findings findings_load(Heap *heap) {
    enum { MOST_STORED = 1000 };
    Findings findings = {0};
    sqlite3_stmt *row =
        store_prepare(heap->store, "SELECT area, owner, class, retained, object, holding, tenure"
                                   " FROM suspects ORDER BY id");
    while (store_next(heap->store, row)) {
        Suspect suspect = {.owner = arena_text(&findings.arena, store_text(row, 1)),
                           .class_name = arena_text(&findings.arena, store_text(row, 2)),
                           .retained = store_number(row, 3),
                           .object = store_index(row, 4, heap->object_count),
                           .holding = (uint32_t)store_number(row, 5),
                           .tenure = (Tenure)MIN(store_number(row, 6), TENURE_OTHER)};
        while (suspect.area < AREA_NONE && strcmp(AREA_NAMES[suspect.area], store_text(row, 0)) != 0)
            suspect.area++;
        if (suspect.object == NO_OBJECT || suspect.area == AREA_NONE ||
            findings.suspects.count == MOST_STORED)
            store_damaged(heap->store, "its suspects are wrong");
        else
            ARRAY_PUSH(&findings.suspects, suspect);
    }
    facts_load(&findings.facts, 0, heap->store, &findings.arena);
    for (uint32_t i = 0; i < findings.suspects.count; i++) {
        facts_load(&findings.suspects.items[i].facts, i + 1, heap->store, &findings.arena);
        biography_load_sites(&findings.suspects.items[i], i + 1, heap);
    }
    return findings;
}

void findings_destroy(Findings *findings) {
    free(findings->suspects.items);
    arena_destroy(&findings->arena);
}
