#include "analyzer/views/suspects.h"

#include "analyzer/diagnose/biography.h"
#include "analyzer/heap/names.h"

enum { SMALL_PERCENT = 5, PLATFORM_BYTES = 1 << 20, BREAKDOWN_PERCENT = 8, BREAKDOWN_DEPTH = 4 };

static void add_breakdown_rows(DocNode *table, const Holdings *holdings, uint32_t parent, unsigned depth,
                               uint64_t least, Arena *arena) {
    for (uint32_t at = holdings->items[parent].first_child; at; at = holdings->items[at].next_sibling) {
        const Holding *holding = &holdings->items[at];
        if (holding->total[MEASURE_BYTES] < least) break;
        const char *text =
            arena_format(arena, "%s: %s", link_text(holding->link, arena), name_simple(holding->class_name));
        DOC_TREE_ROW(table, depth, doc_bytes(holding->total[MEASURE_BYTES]), doc_count(holding->objects),
                     doc_name(text));
        if (depth + 1 < BREAKDOWN_DEPTH) add_breakdown_rows(table, holdings, at, depth + 1, least, arena);
    }
}

// The first rows of the holdings under one: what it is made of.
static void add_breakdown(DocNode *parent, const Holdings *holdings, uint32_t top) {
    if (top == 0 || top >= holdings->count) return;
    const Holding *holding = &holdings->items[top];
    uint64_t least = holding->total[MEASURE_BYTES] * BREAKDOWN_PERCENT / 100 + 1;
    if (!holding->first_child || holdings->items[holding->first_child].total[MEASURE_BYTES] < least) return;
    Arena arena = {0};
    DocNode *table =
        DOC_TABLE(parent, "contents", "", {"bytes", "Charged"}, {"objects", "Objects"}, {"what", "Made of"});
    add_breakdown_rows(table, holdings, top, 0, least, &arena);
    arena_destroy(&arena);
}

static void add_remarks(DocNode *item, const Suspect *suspect) {
    uint64_t reclaimable = (uint64_t)suspect_fact(suspect, FACT_RECLAIMABLE);
    doc_field(item, "reclaimable", NULL, doc_bytes(reclaimable));
    if (reclaimable > suspect->retained / 10)
        doc_paragraph(item, NULL,
                      "%s of it is held only by soft or weak references, which the collector can clear.",
                      text_bytes(reclaimable).text);
    Fact shared = suspect->facts.of[FACT_SHARED];
    doc_field(item, "shared_with", NULL, doc_name(shared.value > 0 ? shared.subject : NULL));
    if (shared.value > 0)
        doc_paragraph(item, NULL,
                      "%s of its contents are also held by `%s`, so clearing one of the two frees less.",
                      text_percent(shared.value).text, name_simple_member(shared.subject));
}

// The dominator tree's figure for the same object is on the same page, and may be far smaller.
static void add_retained_size(DocNode *item, Heap *heap, const Holdings *holdings, const Suspect *suspect) {
    uint64_t retained = heap_get(heap, COLUMN_RETAINED, suspect->object);
    if (suspect->holding == 0 || suspect->holding >= holdings->count ||
        holdings->items[suspect->holding].objects > 1 || retained >= suspect->retained / 2)
        return;
    doc_paragraph(
        item, NULL,
        "%s is charged to it. Its retained size is only %s, since something else also points inside it.",
        text_bytes(suspect->retained).text, text_bytes(retained).text);
}

static void add_sites(DocNode *item, Heap *heap, const Suspect *suspect) {
    if (suspect->site_count == 0) return;
    DocNode *table = DOC_TABLE(item, "sites", "", {"bytes", "Size"}, {"objects", "Objects"},
                               {"site", "Allocated at"}, {"file", NULL}, {"line", NULL});
    for (const Allocation *at = suspect->sites; at < suspect->sites + suspect->site_count; at++) {
        const Site *site = history_site(heap, at->site);
        DOC_ROW(table, doc_bytes(at->bytes), doc_count(at->objects), doc_name(site->name),
                doc_name(site->file[0] ? site->file : NULL),
                site->line > 0 ? doc_integer(site->line) : doc_null());
    }
}

static void add_use(DocNode *item, const Suspect *suspect, const Facts *of_dump, Arena *arena) {
    if (suspect_fact(suspect, FACT_IDLE_LIMIT) == 0) return;
    DocNode *unused = doc_section(item, "unused", NULL);
    doc_field(unused, "share", NULL, doc_fraction(suspect_fact(suspect, FACT_IDLE)));
    doc_field(unused, "least_collections", NULL, doc_count((uint64_t)suspect_fact(suspect, FACT_IDLE_LIMIT)));
    doc_field(unused, "mean_collections", NULL, doc_real(suspect_fact(suspect, FACT_IDLE_FOR)));
    doc_field(unused, "all_collections", NULL, doc_count((uint64_t)of_dump->of[FACT_COLLECTIONS].value));
    doc_paragraph(item, NULL, "%s", biography_idle_text(suspect, of_dump, arena));
}

static void add_suspect(DocNode *list, Heap *heap, const Suspect *suspect, const Facts *of_dump,
                        const Holdings *holdings, ViewOptions options) {
    Arena arena = {0};
    const char *summary = suspect_summary(heap, suspect, &arena);
    DocNode *item = doc_item(list, TONE_PLAIN, "%s", summary);
    Fact contents = suspect->facts.of[FACT_CONTENTS];
    doc_field(item, "owner", NULL, doc_name(suspect->owner));
    doc_field(item, "class", NULL, doc_name(heap_class(heap, suspect->object)->name));
    doc_field(item, "address", NULL, view_address(heap, suspect->object));
    doc_field(item, "retained", NULL, doc_bytes(suspect->retained));
    doc_field(item, "share", NULL, view_share(heap, suspect->retained));
    doc_field(item, "summary", NULL, doc_text(summary));
    doc_field(item, "area", NULL, doc_text(AREA_NAMES[suspect->area]));
    doc_field(item, "amount", NULL,
              doc_count(suspect->area == AREA_HEAP ? suspect->retained
                                                   : (uint64_t)suspect_fact(suspect, FACT_AMOUNT)));
    doc_field(item, "count", NULL, doc_count((uint64_t)suspect_fact(suspect, FACT_GROUP)));
    doc_field(item, "content_class", NULL,
              doc_name(contents.value > 0 && contents.subject[0] ? contents.subject : NULL));
    doc_field(item, "content_count", NULL, doc_count((uint64_t)contents.value));
    view_chain(item, "chain", "", heap,
               chain_find(heap, suspect->object, COLUMN_HOLDER, options.show_values, &arena));
    Fact request = suspect->facts.of[FACT_REQUEST];
    if (request.value > 0) doc_paragraph(item, "frame", "The request was made in `%s`.", request.subject);
    add_breakdown(item, holdings, suspect->holding);
    add_sites(item, heap, suspect);
    add_use(item, suspect, of_dump, &arena);
    add_retained_size(item, heap, holdings, suspect);
    add_remarks(item, suspect);
    arena_destroy(&arena);
}

static bool is_small(const Heap *heap, const Findings *findings, const Suspect *suspect) {
    double amount = suspect_fact(suspect, FACT_AMOUNT);
    const Fact *facts = findings->facts.of;
    // In a nearly empty heap, the JDK's own tables are a large share.
    if (suspect->area == AREA_HEAP && suspect->retained < PLATFORM_BYTES &&
        heap_origin(heap, suspect->owner) == ORIGIN_PLATFORM)
        return true;
    if (suspect->area == AREA_HEAP)
        return suspect->retained * 100 < summary_bytes(&heap->summary) * SMALL_PERCENT;
    // Every framework has a loader with thousands of classes; only copies of them are suspicious.
    if (suspect->area == AREA_METASPACE)
        return amount < facts[FACT_UNLOADABLE_CLASSES].value / 4 ||
               facts[FACT_REDEFINED_CLASSES].value < amount / 4;
    return suspect->area == AREA_DIRECT &&
           amount * 100 < MAX(facts[FACT_DIRECT_LIMIT].value, facts[FACT_DIRECT_USED].value) * SMALL_PERCENT;
}

void view_suspects(DocNode *parent, Heap *heap, const Findings *findings, ViewOptions options) {
    Arena arena = {0};
    Holdings holdings = holdings_load(heap, &arena);
    DocNode *list = doc_list(parent, "suspects", "Suspects");
    doc_main_rows(list);
    for (size_t i = 0, shown = 0; i < findings->suspects.count && shown < options.top; i++) {
        const Suspect *suspect = &findings->suspects.items[i];
        // The culprit of another area also holds some heap.
        bool is_repeat = suspect->holding && suspect->holding == findings->suspects.items[0].holding;
        if (i > 0 && options.top != UINT64_MAX && (is_repeat || is_small(heap, findings, suspect))) continue;
        add_suspect(list, heap, suspect, &findings->facts, &holdings, options);
        shown++;
    }
    arena_destroy(&arena);
}
