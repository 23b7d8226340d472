#include "analyzer/views/gate.h"

#include <string.h>

static const struct {
    const char *name;
    DocType type;
} UNITS[UNIT_KIND_COUNT] = {
    [UNIT_BYTES] = {"bytes", DOC_BYTES},       [UNIT_COUNT] = {"count", DOC_COUNT},
    [UNIT_SECONDS] = {"seconds", DOC_SECONDS}, [UNIT_FRACTION] = {"fraction", DOC_FRACTION},
    [UNIT_VERDICT] = {"verdict", DOC_TEXT},
};

typedef struct {
    DocValue limit, actual;
    const char *limit_text, *actual_text;
} Figures;

static DocValue value_of(const Rule *rule, double amount) {
    bool is_growth =
        rule->kind == RULE_HEAP_GROWTH || rule->kind == RULE_DIRECT_GROWTH || rule->kind == RULE_OWNER_GROWTH;
    return value_from_double(is_growth && rule->unit == UNIT_BYTES ? DOC_BYTES_DELTA : UNITS[rule->unit].type,
                             amount);
}

static const char *rounded_text(DocValue value, Arena *arena) {
    ShortText room;
    if (value.type == DOC_FRACTION)
        return arena_format(arena, "%.10g%%", round(value.as.real * 1000) / 10 + 0.0);
    return arena_text(arena, value_for_people(value, &room));
}

static const char *exact_text(Unit unit, double amount, Arena *arena) {
    if (unit == UNIT_BYTES) return arena_format(arena, "%s B", text_count((uint64_t)amount).text);
    return unit == UNIT_FRACTION ? arena_format(arena, "%.8g%%", amount * 100)
                                 : arena_format(arena, "%.8g ms", amount * 1000);
}

static Figures figures_of(const Outcome *outcome, Arena *arena) {
    const Rule *rule = outcome->rule;
    if (rule->unit == UNIT_VERDICT) {
        const char *limit =
            rule->kind == RULE_EXPECTATION ? rule->subject : arena_format(arena, "not %s", rule->subject);
        return (Figures){doc_text(limit), doc_text(outcome->verdict), limit, outcome->verdict};
    }
    Figures figures = {.limit = value_of(rule, rule->limit), .actual = value_of(rule, outcome->actual)};
    figures.limit_text = rounded_text(figures.limit, arena);
    figures.actual_text = rounded_text(figures.actual, arena);
    // "10 MB is over 10 MB" would puzzle.
    if (!outcome->has_passed && strcmp(figures.limit_text, figures.actual_text) == 0) {
        figures.limit_text = exact_text(rule->unit, rule->limit, arena);
        figures.actual_text = exact_text(rule->unit, outcome->actual, arena);
    }
    return figures;
}

static void add_outcome(DocNode *list, const Heap *heap, const Outcome *outcome, Figures figures) {
    const Rule *rule = outcome->rule;
    DocNode *item = doc_item(list, outcome->has_passed ? TONE_GOOD : TONE_BAD, "%s: %s, and the limit is %s",
                             rule->name, figures.actual_text, figures.limit_text);
    if (rule->kind == RULE_VERDICT) doc_label(item, "%s: the verdict is %s", rule->name, figures.actual_text);
    if (rule->kind == RULE_EXPECTATION)
        doc_label(item, "%s: expected %s, and found %s", rule->name, figures.limit_text, figures.actual_text);
    doc_field(item, "rule", NULL, doc_text(rule->name));
    doc_field(item, "passed", NULL, doc_boolean(outcome->has_passed));
    doc_field(item, "limit", NULL, figures.limit);
    doc_field(item, "actual", NULL, figures.actual);
    doc_field(item, "unit", NULL, doc_text(UNITS[rule->unit].name));
    doc_field(item, "line", NULL, doc_count(rule->line));
    doc_field(item, "owner", NULL, doc_name(outcome->owner));
    doc_field(item, "remark", NULL, doc_text(outcome->remark));
    doc_field(item, "warning", NULL, doc_text(outcome->warning));
    if (outcome->remark) doc_paragraph(item, NULL, "%s", outcome->remark);
    view_chain(item, "chain", "", heap, outcome->chain);
}

static void add_headline(DocNode *parent, const Gate *gate, Arena *arena) {
    size_t warnings = 0;
    for (size_t i = 0; i < gate->count; i++) warnings += gate->outcomes[i].warning != NULL;
    bool has_expectations = gate->outcomes[gate->count - 1].rule->kind == RULE_EXPECTATION;
    if (gate->failures > 0)
        doc_headline(parent, NULL, TONE_BAD, "The %s: %zu of %zu %s failed.",
                     has_expectations ? "run is not as expected" : "budget is broken", gate->failures,
                     gate->count, gate->count == 1 ? "rule" : "rules");
    else
        doc_headline(parent, NULL, TONE_GOOD, "The %s: %zu %s passed.%s",
                     has_expectations ? "run is as expected" : "budget holds", gate->count,
                     gate->count == 1 ? "rule" : "rules",
                     warnings ? arena_format(arena, " %zu had nothing to count.", warnings) : "");
}

DocNode *view_gate(DocNode *parent, const Heap *heap, const Gate *gate) {
    Arena arena = {0};
    add_headline(parent, gate, &arena);
    if (gate->jdk_change)
        doc_headline(parent, "jdk_change", TONE_WARN, "%s The JDK's own growth is not counted.",
                     gate->jdk_change);
    doc_field(parent, "passed", NULL, doc_boolean(gate->failures == 0));
    DocNode *table =
        DOC_TABLE(parent, NULL, "", {NULL, "Result"}, {NULL, "Actual"}, {NULL, "Limit"}, {NULL, "Rule"});
    DocNode *for_scripts = doc_list(parent, "rules", NULL), *failures = doc_list(parent, NULL, "Failures");
    DocNode *warnings = doc_list(parent, NULL, "Nothing to count");
    doc_main_rows(for_scripts);
    for (const Outcome *outcome = gate->outcomes; outcome < gate->outcomes + gate->count; outcome++) {
        Figures figures = figures_of(outcome, &arena);
        DOC_ROW(table, doc_text(outcome->has_passed ? "pass" : "FAIL"),
                doc_text(outcome->is_unmatched ? "no match" : figures.actual_text),
                doc_text(figures.limit_text), doc_name(outcome->rule->name));
        add_outcome(for_scripts, heap, outcome, figures);
        if (!outcome->has_passed) add_outcome(failures, heap, outcome, figures);
        if (outcome->warning)
            doc_paragraph(doc_item(warnings, TONE_WARN, "%s", outcome->rule->name), NULL, "%s",
                          outcome->warning);
    }
    arena_destroy(&arena);
    return for_scripts;
}
