#include "analyzer/views/verdict.h"

#include "analyzer/heap/names.h"

const char *const VERDICT_TITLES[VERDICT_KIND_COUNT] = {"Leak", "Overflow", "Healthy", "Inconclusive"};
const DocTone VERDICT_TONES[VERDICT_KIND_COUNT] = {TONE_BAD, TONE_WARN, TONE_GOOD, TONE_PLAIN};

// "`DefaultSessionCache._sessions`, held by `Web.context`"
static const char *place_text(const Suspect *suspect, Arena *arena) {
    const char *owner = suspect_short_owner(suspect), *site = suspect_inner_site(suspect);
    if (suspect_seen(suspect, SEEN_HANDLE) > 0)
        return arena_format(arena, "`%s`, reached from `%s`", site ? site : owner,
                            name_simple_member(suspect_subject(suspect, SEEN_HANDLE)));
    return site && !suspect_is_in_a_call(suspect) ? arena_format(arena, "`%s`, held by `%s`", site, owner)
                                                  : arena_format(arena, "`%s`", owner);
}

static void add_headline(DocNode *section, const Diagnosis *diagnosis) {
    const Verdict *verdict = &diagnosis->verdict;
    const Situation *situation = &diagnosis->situation;
    const Suspect *culprit = diagnosis_culprit(diagnosis);
    const char *title = VERDICT_TITLES[verdict->kind], *confidence = CONFIDENCE_NAMES[verdict->confidence];
    DocTone tone = VERDICT_TONES[verdict->kind];
    Arena arena = {0};
    if (verdict->kind == VERDICT_HEALTHY && verdict->confidence == CONFIDENCE_LOW)
        doc_headline(
            section, "summary", TONE_PLAIN, "%s no sign of a leak, but cannot rule one out (low confidence)",
            situation->has_baseline ? "The two dumps show"
            : situation->has_series ? "The dump and the measurements show"
            : situation->run ? arena_format(&arena, "The dump and the %s show", gc_run_source(situation->run))
                             : "One dump shows");
    else if (verdict->kind == VERDICT_INCONCLUSIVE && culprit &&
             suspect_seen(culprit, SEEN_OWNER_KIND) + suspect_seen(culprit, SEEN_THREAD_GROUP) > 0)
        doc_headline(section, "summary", tone, "%s: look first at %s, which may leak or be needed", title,
                     place_text(culprit, &arena));
    else if (verdict->kind == VERDICT_INCONCLUSIVE && situation->was_thrown)
        doc_headline(section, "summary", tone, "%s: it ran out of %s, and what is here does not show why",
                     title, AREA_LABELS[verdict->area]);
    else if (verdict->kind == VERDICT_INCONCLUSIVE)
        doc_headline(section, "summary", tone, "%s: what is here does not decide it", title);
    else if (culprit && verdict->kind != VERDICT_HEALTHY)
        doc_headline(section, "summary", tone, "%s of %s in %s (%s confidence)", title,
                     AREA_LABELS[verdict->area], place_text(culprit, &arena), confidence);
    else if (verdict->kind != VERDICT_HEALTHY && verdict->area != AREA_NONE)
        doc_headline(section, "summary", tone, "%s of %s (%s confidence)", title, AREA_LABELS[verdict->area],
                     confidence);
    else
        doc_headline(section, "summary", tone, "%s (%s confidence)", title, confidence);
    arena_destroy(&arena);
}

static void add_facts(DocNode *section, const Facts *facts) {
    DocNode *table = DOC_TABLE(section, "facts", NULL, {"fact", ""}, {"kind", ""}, {"holds", ""});
    for (FactId id = NO_FACT + 1; facts && id < FACT_COUNT; id++)
        if (facts->truth[id] != TRUTH_FALSE)
            DOC_ROW(table, doc_text(FACT_TYPES[id].name), doc_text(EVIDENCE_KIND_NAMES[FACT_TYPES[id].kind]),
                    facts->truth[id] == TRUTH_TRUE ? doc_boolean(true) : doc_null());
}

void view_verdict_body(DocNode *section, const Verdict *verdict, const char *owner, const Facts *facts) {
    doc_field(section, "kind", NULL, doc_text(VERDICT_KIND_NAMES[verdict->kind]));
    doc_field(section, "area", NULL, doc_text(AREA_NAMES[verdict->area]));
    doc_field(section, "confidence", NULL, doc_text(CONFIDENCE_NAMES[verdict->confidence]));
    doc_field(section, "owner", NULL, doc_name(owner));
    DocNode *evidence = doc_list(section, "evidence", "Why"),
            *advice = doc_list(section, "advice", "What to do");
    DocNode *rules = DOC_TABLE(section, "rules", NULL, {"rule", ""}, {"points", ""}, {"kind", ""});
    for (const Evidence *item = verdict->evidence.items;
         item < verdict->evidence.items + verdict->evidence.count; item++) {
        doc_bullet(evidence, "%s", item->text);
        DOC_ROW(rules, doc_text(item->rule), doc_integer(item->points),
                doc_text(EVIDENCE_KIND_NAMES[item->kind]));
    }
    for (size_t i = 0; i < verdict->advice.count; i++) doc_bullet(advice, "%s", verdict->advice.items[i]);
    add_facts(section, facts);
}

DocNode *view_verdict(DocNode *parent, const Diagnosis *diagnosis) {
    const Verdict *verdict = &diagnosis->verdict;
    const Suspect *culprit = verdict->kind == VERDICT_HEALTHY ? NULL : diagnosis_culprit(diagnosis);
    DocNode *section = doc_section(parent, "verdict", "");
    add_headline(section, diagnosis);
    view_verdict_body(section, verdict, culprit ? culprit->owner : NULL,
                      verdict->culprit ? &verdict->culprit->facts : NULL);
    return section;
}

void view_memory(DocNode *parent, const Diagnosis *diagnosis, bool is_brief) {
    enum { LEAST_BYTES = 32 << 20 };
    const MemoryAreas *areas = &diagnosis->memory;
    bool is_shown =
        !is_brief || (diagnosis->verdict.area != AREA_HEAP && diagnosis->verdict.area != AREA_NONE);
    for (size_t i = 1; i < areas->count; i++)
        is_shown |= areas->items[i].bytes >= MAX(LEAST_BYTES, areas->items[0].bytes / 2);
    view_memory_areas(parent, areas, is_shown);
}

void view_memory_areas(DocNode *parent, const MemoryAreas *areas, bool is_shown) {
    DocNode *table =
        DOC_TABLE(parent, "memory", is_shown ? "Memory" : NULL, {"area", "Area"}, {"bytes", "In use"},
                  {"limit", "Limit"}, {"estimated", NULL}, {NULL, "Figure"}, {"owner", "Largest owner"});
    for (const MemoryArea *area = areas->items; area < areas->items + areas->count; area++)
        DOC_ROW(table, doc_text(area->name), doc_bytes(area->bytes),
                area->limit ? doc_bytes(area->limit) : doc_null(), doc_boolean(area->is_estimated),
                doc_text(area->is_estimated ? "estimated" : "counted"), doc_name(area->owner));
}
