#include "analyzer/diagnose/suspects.h"

#include "analyzer/diagnose/biography.h"
#include "analyzer/diagnose/piles.h"
#include "analyzer/diagnose/probes.h"
#include "analyzer/diagnose/resources.h"
#include "analyzer/heap/names.h"
#include "analyzer/heap/threads.h"
#include "base/pages.h"
#include "base/text.h"

#include <string.h>

const char *const AREA_NAMES[AREA_COUNT] = {
    [AREA_HEAP] = "heap",       [AREA_METASPACE] = "metaspace", [AREA_DIRECT] = "direct",
    [AREA_THREADS] = "threads", [AREA_NONE] = "none",
};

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
    resources_find_thread_piles(heap, &findings);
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

static const char *pile_text(const Suspect *suspect, Arena *arena) {
    const char *name = text_starts_with(suspect->class_name, "class ") ? suspect->class_name
                                                                       : name_simple(suspect->class_name);
    Fact contents = suspect->facts.of[FACT_CONTENTS];
    uint64_t group = (uint64_t)suspect_fact(suspect, FACT_GROUP);
    if (suspect->area == AREA_THREADS)
        return arena_format(arena, "%s threads of class %s", text_count(group).text, name);
    const char *text = name;
    if (group > 1)
        text = arena_format(arena, "%s %s%s", text_count(group).text,
                            suspect_fact(suspect, FACT_LINKED) > 0 ? "linked " : "", name);
    if (contents.value > 0)
        text = arena_format(arena, "%s %s %s %s", text, group > 1 ? "with" : "of",
                            text_count((uint64_t)contents.value).text, name_simple(contents.subject));
    if (suspect_fact(suspect, FACT_MIXED) > 0) text = arena_format(arena, "%s and others", text);
    return suspect_fact(suspect, FACT_REMAINDER) > 0 ? arena_format(arena, "The rest of %s", text) : text;
}

static const char *owner_text(const Heap *heap, const Suspect *suspect, Arena *arena) {
    LinkKind kind = (LinkKind)MIN(suspect_fact(suspect, FACT_OWNER_KIND), LINK_KIND_COUNT);
    const char *unseen =
        heap->summary.is_complete ? "the VM or native code" : "something that the dump lacks";
    const char *member = name_simple_member(suspect->owner);
    const char *text = kind ? member : suspect->tenure == TENURE_OTHER ? unseen : suspect->owner;
    if (kind == LINK_STATIC) text = arena_format(arena, "static %s", member);
    if (kind == LINK_LOCAL) text = arena_format(arena, "a local in %s", member);
    if (kind == LINK_THREAD_LOCAL) text = arena_format(arena, "the ThreadLocal %s", member);
    uint64_t threads = (uint64_t)suspect_fact(suspect, FACT_THREADS);
    return threads > 1 && suspect->area != AREA_THREADS
               ? arena_format(arena, "%s in %s threads", text, text_count(threads).text)
               : text;
}

static const char *amount_text(const Heap *heap, const Suspect *suspect, Arena *arena) {
    uint64_t amount = (uint64_t)suspect_fact(suspect, FACT_AMOUNT);
    if (suspect->area == AREA_METASPACE)
        return arena_format(arena, "%s classes of %s in metaspace", text_count(amount).text,
                            name_simple(suspect->facts.of[FACT_AMOUNT].subject));
    if (suspect->area == AREA_DIRECT)
        return arena_format(arena, "%s of direct memory", text_bytes(amount).text);
    return arena_format(
        arena, "%s, %s of the heap", text_bytes(suspect->retained).text,
        text_percent((double)suspect->retained / (double)MAX(summary_bytes(&heap->summary), 1)).text);
}

const char *suspect_summary(const Heap *heap, const Suspect *suspect, Arena *arena) {
    if (suspect_fact(suspect, FACT_REQUEST) > 0)
        return arena_format(arena, "One request too large for the %s that was free, in %s",
                            text_bytes((uint64_t)suspect_fact(suspect, FACT_REQUEST)).text,
                            name_simple_member(suspect->owner));
    return arena_format(arena, "%s, %s, %s %s", pile_text(suspect, arena), amount_text(heap, suspect, arena),
                        suspect->area == AREA_THREADS ? "in" : "held by", owner_text(heap, suspect, arena));
}
