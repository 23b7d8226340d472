#include "analyzer/views/verdict.h"

void view_verdict(DocNode *parent, const Verdict *verdict, const Findings *findings) {
    static const char *const TITLES[VERDICT_KIND_COUNT] = {"Leak", "Overflow", "Healthy", "Inconclusive"};
    static const DocTone TONES[VERDICT_KIND_COUNT] = {TONE_BAD, TONE_WARN, TONE_GOOD, TONE_PLAIN};
    DocNode *section = doc_section(parent, "verdict", "");
    const char *title = TITLES[verdict->kind], *confidence = CONFIDENCE_NAMES[verdict->confidence];
    const char *owner =
        verdict->has_culprit && verdict->kind != VERDICT_HEALTHY ? findings->suspects.items[0].owner : NULL;
    if (verdict->kind == VERDICT_INCONCLUSIVE && owner &&
        suspect_fact(findings->suspects.items, FACT_OWNER_KIND) > 0)
        doc_headline(section, "summary", TONES[verdict->kind],
                     "%s: look first at `%s`, which may leak or be needed", title,
                     suspect_short_owner(findings->suspects.items));
    else if (verdict->kind == VERDICT_INCONCLUSIVE)
        doc_headline(section, "summary", TONES[verdict->kind], "%s: what is here does not decide it", title);
    else if (owner)
        doc_headline(section, "summary", TONES[verdict->kind], "%s of %s in `%s` (%s confidence)", title,
                     AREA_LABELS[verdict->area], suspect_short_owner(findings->suspects.items), confidence);
    else
        doc_headline(section, "summary", TONES[verdict->kind], "%s (%s confidence)", title, confidence);
    doc_field(section, "kind", NULL, doc_text(VERDICT_KIND_NAMES[verdict->kind]));
    doc_field(section, "area", NULL, doc_text(AREA_NAMES[verdict->area]));
    doc_field(section, "confidence", NULL, doc_text(confidence));
    doc_field(section, "owner", NULL, doc_name(owner));
    DocNode *evidence = doc_list(section, "evidence", "Why"),
            *advice = doc_list(section, "advice", "What to do");
    DocNode *rules = DOC_TABLE(section, "rules", NULL, {"rule", ""}, {"points", ""});
    for (const Evidence *item = verdict->evidence.items;
         item < verdict->evidence.items + verdict->evidence.count; item++) {
        doc_bullet(evidence, "%s", item->text);
        DOC_ROW(rules, doc_text(item->rule), doc_integer(item->points));
    }
    for (size_t i = 0; i < verdict->advice.count; i++) doc_bullet(advice, "%s", verdict->advice.items[i]);
}
