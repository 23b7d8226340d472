#include "analyzer/views/suspects.h"

#include "analyzer/diagnose/timeline.h"
#include "analyzer/heap/history.h"
#include "analyzer/heap/names.h"

enum {
    SMALL_PERCENT = 5,
    LEAST_CLASSES = 50,
    PLATFORM_BYTES = 1 << 20,
    BREAKDOWN_PERCENT = 8,
    BREAKDOWN_DEPTH = 4
};
// What people see of a brief report.
enum { BRIEF_SUSPECTS = 3, BRIEF_DEPTH = 2, BRIEF_STEPS = 6, BRIEF_OTHER_STEPS = 3 };

static void add_breakdown_rows(DocNode *table, const Holdings *holdings, uint32_t parent, unsigned depth,
                               unsigned levels, uint64_t least, Arena *arena) {
    for (uint32_t at = holdings->items[parent].first_child; at; at = holdings->items[at].next_sibling) {
        const Holding *holding = &holdings->items[at];
        if (holding->total[MEASURE_BYTES] < least) break;
        const char *text =
            arena_format(arena, "%s: %s", link_text(holding->link, arena), name_simple(holding->class_name));
        DOC_TREE_ROW(table, depth, doc_bytes(holding->total[MEASURE_BYTES]), doc_count(holding->objects),
                     doc_name(text));
        if (depth + 1 < levels) add_breakdown_rows(table, holdings, at, depth + 1, levels, least, arena);
    }
}

// The first rows of the holdings under one: what it is made of.
static void add_breakdown(DocNode *parent, const Holdings *holdings, uint32_t top, unsigned levels) {
    if (top == 0 || top >= holdings->count) return;
    const Holding *holding = &holdings->items[top];
    uint64_t least = holding->total[MEASURE_BYTES] * BREAKDOWN_PERCENT / 100 + 1;
    if (!holding->first_child || holdings->items[holding->first_child].total[MEASURE_BYTES] < least) return;
    Arena arena = {0};
    DocNode *table =
        DOC_TABLE(parent, "contents", "", {"bytes", "Charged"}, {"objects", "Objects"}, {"what", "Made of"});
    add_breakdown_rows(table, holdings, top, 0, levels, least, &arena);
    arena_destroy(&arena);
}

static void add_remarks(DocNode *item, const Suspect *suspect) {
    uint64_t reclaimable = (uint64_t)suspect_seen(suspect, SEEN_RECLAIMABLE);
    doc_field(item, "reclaimable", NULL, doc_bytes(reclaimable));
    if (reclaimable > suspect->bytes / 10)
        doc_paragraph(item, NULL,
                      "%s of it is held only by soft or weak references, which the collector can clear.",
                      text_bytes(reclaimable).text);
    Observation shared = suspect->seen.of[SEEN_SHARED];
    doc_field(item, "shared_with", NULL, doc_name(shared.value > 0 ? shared.subject : NULL));
    if (shared.value > 0)
        doc_paragraph(item, NULL,
                      "%s of its contents are also held by `%s`, so clearing one of the two frees less.",
                      text_percent(shared.value).text, name_simple_member(shared.subject));
}

// The dominator tree's figure for the same object is on the same page, and may be far smaller.
static void add_retained_size(DocNode *item, const Heap *heap, const Holdings *holdings,
                              const Suspect *suspect) {
    uint64_t retained = heap_get(heap, COLUMN_RETAINED, suspect->object);
    if (suspect->holding == 0 || suspect->holding >= holdings->count ||
        holdings->items[suspect->holding].objects > 1 || retained >= suspect->bytes / 2)
        return;
    doc_paragraph(
        item, NULL,
        "%s is charged to it. Its retained size is only %s, since something else also points inside it.",
        text_bytes(suspect->bytes).text, text_bytes(retained).text);
}

static DocValue file_of(const Site *site) {
    return doc_name(site->file[0] ? site->file : NULL);
}

static DocValue line_of(const Site *site) {
    return site->line > 0 ? doc_integer(site->line) : doc_null();
}

void view_sampled_sites(DocNode *item, const SampledSites *sites) {
    if (sites->count == 0) return;
    DocNode *table = DOC_TABLE(item, "sites", "", {"bytes", NULL}, {"objects", NULL}, {"samples", "Samples"},
                               {"site", "Allocated at"}, {"file", NULL}, {"line", NULL});
    for (const SampledSite *at = sites->items; at < sites->items + sites->count; at++)
        DOC_ROW(table, doc_null(), doc_null(), doc_count(at->samples), doc_name(at->site.name),
                file_of(&at->site), line_of(&at->site));
}

static void add_sites(DocNode *item, const Heap *heap, const Suspect *suspect) {
    view_sampled_sites(item, &suspect->sampled);
    if (suspect->site_count == 0) return;
    DocNode *table = DOC_TABLE(item, "sites", "", {"bytes", "Size"}, {"objects", "Objects"},
                               {"site", "Allocated at"}, {"file", NULL}, {"line", NULL});
    for (const Allocation *at = suspect->sites; at < suspect->sites + suspect->site_count; at++) {
        const Site *site = history_site(heap, at->site);
        DOC_ROW(table, doc_bytes(at->bytes), doc_count(at->objects), doc_name(site->name), file_of(site),
                line_of(site));
    }
}

static void add_use(DocNode *item, const Suspect *suspect, const Observations *of_dump, Arena *arena) {
    if (suspect_seen(suspect, SEEN_IDLE_LIMIT) == 0) return;
    DocNode *unused = doc_section(item, "unused", NULL);
    doc_field(unused, "share", NULL, doc_fraction(suspect_seen(suspect, SEEN_IDLE)));
    doc_field(unused, "least_collections", NULL, doc_count((uint64_t)suspect_seen(suspect, SEEN_IDLE_LIMIT)));
    doc_field(unused, "mean_collections", NULL, doc_real(suspect_seen(suspect, SEEN_IDLE_FOR)));
    doc_field(unused, "all_collections", NULL, doc_count((uint64_t)of_dump->of[SEEN_COLLECTIONS].value));
    doc_paragraph(item, NULL, "%s", suspect_idle_text(suspect, of_dump, arena));
}

// What the list of suspects shares.
typedef struct {
    Query *query;
    const Diagnosis *diagnosis;
    ViewOptions options;
    bool is_brief;
    Map shown_steps; // the objects that a chain has shown
    Arena arena;
} View;

// Keeps the owner and the last steps, and the root unless an earlier chain has shown it.
static Chain shorten(View *view, Chain chain, size_t most) {
    Chain brief = {.steps = arena_new(&view->arena, chain.count, sizeof(Step)), .owner = -1};
    size_t left_out = 0;
    for (size_t i = 0; i < chain.count; i++) {
        Step step = chain.steps[i];
        bool is_new = map_add(&view->shown_steps, step.object, 1) == 1, is_owner = (int)i == chain.owner;
        if (!is_owner && i + 1 < chain.count && !(is_new && (i <= 1 || i + most >= chain.count + 2))) {
            left_out++;
            continue;
        }
        if (left_out > 0 && !step.note)
            step.note = arena_format(&view->arena, "after %s more step%s", text_count(left_out).text,
                                     left_out > 1 ? "s" : "");
        if (is_owner) brief.owner = (int)brief.count;
        brief.steps[brief.count++] = step;
        left_out = 0;
    }
    return brief;
}

static void add_holders(View *view, DocNode *item, const Suspect *suspect, Chain own) {
    const Heap *heap = view->query->heap;
    DocNode *list = doc_list(item, "holders", NULL),
            *first = doc_item(list, TONE_PLAIN, "%s", suspect->owner);
    doc_field(first, "owner", NULL, doc_name(suspect->owner));
    view_chain(first, "chain", NULL, heap, own);
    const char *names = "";
    for (unsigned i = 0; i < suspect->other_holder_count; i++) {
        OtherHolder holder = suspect->other_holders[i];
        Chain chain = chain_by_reference(view->query, holder.source, holder.target, view->options.show_values,
                                         &view->arena);
        if (chain.owner < 0) continue;
        const char *owner = chain.steps[chain.owner].link.name;
        DocNode *other = doc_item(list, TONE_PLAIN, "%s", owner);
        doc_field(other, "owner", NULL, doc_name(owner));
        view_chain(other, "chain", NULL, heap, chain);
        names = arena_format(&view->arena, "%s%s`%s`", names, *names ? ", " : "", name_simple_member(owner));
        if (view->is_brief) continue;
        doc_paragraph(item, NULL, "It is also kept alive by `%s`:", name_simple_member(owner));
        view_chain(item, NULL, "", heap, chain);
    }
    if (view->is_brief && *names)
        doc_paragraph(item, NULL, "It is also kept alive by %s; `--top 5` shows how.", names);
}

// Returns the history's name, or NULL.
static const char *add_history(DocNode *item, const Facts *facts, bool is_shown) {
    static const struct {
        FactId fact;
        const char *name;
    } HISTORIES[] = {{FACT_STILL_ADDED_TO, "still_added_to"},
                     {FACT_FROM_THE_START, "from_the_start"},
                     {FACT_STOPPED_GROWING, "stopped_growing"},
                     {FACT_CAME_LATER, "came_later"}};
    size_t at = 0;
    while (at < COUNT_OF(HISTORIES) && !facts_hold(facts, HISTORIES[at].fact)) at++;
    if (at == COUNT_OF(HISTORIES)) return NULL;
    if (is_shown) doc_paragraph(item, NULL, "%s", facts->sentences[HISTORIES[at].fact]);
    return HISTORIES[at].name;
}

static bool is_in_evidence(const Diagnosis *diagnosis, const Candidate *candidate, FactId fact) {
    for (size_t i = 0; candidate == diagnosis->verdict.culprit && i < RULE_COUNT; i++)
        if (diagnosis->verdict.weighing.holds[i] && RULES[i].all[0] == fact) return true;
    return false;
}

static void add_figures(View *view, DocNode *item, const Suspect *suspect, const char *summary) {
    const Heap *heap = view->query->heap;
    Observation contents = suspect->seen.of[SEEN_CONTENTS];
    doc_field(item, "owner", NULL, doc_name(suspect->owner));
    doc_field(item, "class", NULL, doc_name(heap_class(heap, suspect->object)->name));
    doc_field(item, "address", NULL, view_address(heap, suspect->object));
    doc_field(item, "retained", NULL, doc_bytes(suspect->bytes));
    doc_field(item, "share", NULL, view_share(heap, suspect->bytes));
    doc_field(item, "summary", NULL, doc_text(summary));
    doc_field(item, "area", NULL, doc_text(AREA_NAMES[suspect->area]));
    doc_field(item, "amount", NULL,
              doc_count(suspect->area == AREA_HEAP ? suspect->bytes
                                                   : (uint64_t)suspect_seen(suspect, SEEN_AMOUNT)));
    doc_field(item, "count", NULL, doc_count((uint64_t)suspect_seen(suspect, SEEN_GROUP)));
    doc_field(item, "content_class", NULL,
              doc_name(contents.value > 0 && contents.subject[0] ? contents.subject : NULL));
    doc_field(item, "content_count", NULL, doc_count((uint64_t)contents.value));
}

static void add_last_columns(DocNode *item, const Suspect *suspect, const char *history) {
    const char *site = suspect_subject(suspect, SEEN_SITE);
    doc_field(item, "field", NULL, doc_name(*site ? site : NULL));
    doc_field(
        item, "handle", NULL,
        doc_name(suspect_seen(suspect, SEEN_HANDLE) > 0 ? suspect_subject(suspect, SEEN_HANDLE) : NULL));
    doc_field(item, "history", NULL, history ? doc_text(history) : doc_null());
}

static void add_suspect(View *view, DocNode *list, const Candidate *candidate) {
    const Heap *heap = view->query->heap;
    const Diagnosis *diagnosis = view->diagnosis;
    const Findings *findings = &diagnosis->findings;
    Suspect suspect = *candidate->subject.suspect;
    // Threads and loaders that stand for all they hold may be what filled the heap.
    if (diagnosis->situation.area == AREA_HEAP && suspect_seen(&suspect, SEEN_WHOLE) > 0)
        suspect.area = AREA_HEAP;
    bool is_minor = view->is_brief && candidate != diagnosis->candidates;
    const char *summary =
        suspect_summary(&suspect, summary_bytes(&heap->summary), heap->summary.is_complete, &view->arena);
    DocNode *item = doc_item(list, TONE_PLAIN, "%s", summary);
    add_figures(view, item, &suspect, summary);
    Chain chain =
        chain_find(view->query, suspect.object, COLUMN_HOLDER, view->options.show_values, &view->arena);
    view_chain(item, "chain", "", heap,
               view->is_brief ? shorten(view, chain, is_minor ? BRIEF_OTHER_STEPS : BRIEF_STEPS) : chain);
    Observation request = suspect.seen.of[SEEN_REQUEST];
    if (request.value > 0) doc_paragraph(item, "frame", "The request was made in `%s`.", request.subject);
    const char *history =
        add_history(item, &candidate->facts,
                    !view->is_brief || !(is_in_evidence(diagnosis, candidate, FACT_CAME_LATER) ||
                                         is_in_evidence(diagnosis, candidate, FACT_FROM_THE_START)));
    if (is_minor) return;
    add_holders(view, item, &suspect, chain);
    if (suspect.area == AREA_HEAP || !view->is_brief)
        add_breakdown(item, &findings->holdings, suspect.holding,
                      view->is_brief ? BRIEF_DEPTH : BREAKDOWN_DEPTH);
    add_sites(item, heap, &suspect);
    add_use(item, &suspect, &findings->seen, &view->arena);
    if (!view->is_brief) add_retained_size(item, heap, &findings->holdings, &suspect);
    add_remarks(item, &suspect);
    add_last_columns(item, &suspect, history);
}

static bool is_small(const Heap *heap, const Findings *findings, const Suspect *suspect) {
    double amount = suspect_seen(suspect, SEEN_AMOUNT);
    if (suspect_seen(suspect, SEEN_NEVER_KEPT) > 0 || suspect_seen(suspect, SEEN_STOPPED_LOADERS) > 0)
        return false;
    bool is_small_in_heap = suspect->bytes * 100 < summary_bytes(&heap->summary) * SMALL_PERCENT;
    switch (suspect->area) {
    case AREA_HEAP:
        // In a nearly empty heap, the JDK's own tables are a large share.
        return is_small_in_heap ||
               (suspect->bytes < PLATFORM_BYTES && heap_origin(heap, suspect->owner) == ORIGIN_PLATFORM);
    case AREA_METASPACE:
        // Every framework has a loader with thousands of classes; only copies of them are suspicious.
        if (suspect_seen(suspect, SEEN_WHOLE) > 0 && !is_small_in_heap) return false;
        return amount < findings_seen(findings, SEEN_UNLOADABLE_CLASSES) / 4 || amount < LEAST_CLASSES ||
               findings_seen(findings, SEEN_REDEFINED_CLASSES) < amount / 4;
    case AREA_DIRECT:
        return amount * 100 <
               MAX(findings_seen(findings, SEEN_DIRECT_LIMIT), findings_seen(findings, SEEN_DIRECT_USED)) *
                   SMALL_PERCENT;
    default: return false;
    }
}

void view_suspects(DocNode *parent, Query *query, const Diagnosis *diagnosis, ViewOptions options,
                   bool is_brief) {
    View view = {.query = query, .diagnosis = diagnosis, .options = options, .is_brief = is_brief};
    DocNode *list = doc_list(parent, "suspects", "Suspects");
    doc_main_rows(list);
    uint64_t most = is_brief ? MIN(options.top, BRIEF_SUSPECTS) : options.top;
    for (size_t i = 0, shown = 0; i < diagnosis->candidate_count && shown < most; i++) {
        const Suspect *suspect = diagnosis->candidates[i].subject.suspect;
        // The culprit of another area also holds some heap.
        bool is_repeat =
            suspect->holding && suspect->holding == diagnosis->candidates[0].subject.suspect->holding;
        bool may_be_left_out = i > 0 || (is_brief && !diagnosis->verdict.culprit);
        if (may_be_left_out && options.top != UINT64_MAX &&
            ((i > 0 && is_repeat) || is_small(query->heap, &diagnosis->findings, suspect)))
            continue;
        add_suspect(&view, list, &diagnosis->candidates[i]);
        shown++;
    }
    map_destroy(&view.shown_steps);
    arena_destroy(&view.arena);
}

void view_timeline(DocNode *parent, const Diagnosis *diagnosis) {
    enum { MOST_SERIES = 5 };
    double stretch = (double)summary_bytes(&diagnosis->situation.summary) / TIMELINE_STRETCHES;
    DocNode *chart = NULL;
    for (size_t i = 0, series_count = 0; i < diagnosis->candidate_count && series_count < MOST_SERIES; i++) {
        const Suspect *suspect = diagnosis->candidates[i].subject.suspect;
        double shares[TIMELINE_STRETCHES], held = 0;
        if (!timeline_shares(suspect, shares) || (double)suspect->bytes < stretch) continue;
        if (!chart) {
            DocNode *section = doc_section(parent, NULL, "How the heap filled");
            doc_paragraph(
                section, NULL,
                "Collectors keep older objects at lower addresses, so from left to right this is roughly the "
                "order in which the heap filled. An owner whose line has gone flat was no longer added to.");
            chart = doc_chart(section, "Each owner's size, as the heap filled", DOC_BYTES, DOC_BYTES);
        }
        const char *site = suspect_inner_site(suspect);
        DocNode *series = doc_series(chart, site ? site : suspect_short_owner(suspect), SERIES_LINE);
        doc_point(series, 0, 0);
        for (unsigned at = 0; at < TIMELINE_STRETCHES; at++)
            doc_point(series, (at + 1) * stretch, held += shares[at] * stretch);
        series_count++;
    }
}
