#include "analyzer/gate/gate.h"

#include "analyzer/gate/class_sizes.h"
#include "analyzer/gate/gc_rules.h"
#include "analyzer/gate/judges.h"
#include "analyzer/heap/names.h"
#include "base/nearest.h"

bool gate_has_rule(const Budget *budget, RuleKind kind) {
    for (size_t i = 0; i < budget->rules.count; i++)
        if (budget->rules.items[i].kind == kind) return true;
    return false;
}

bool gate_check_inputs(const Budget *budget, bool has_baseline, bool has_logs, Error *error) {
    for (const Rule *rule = budget->rules.items; rule < budget->rules.items + budget->rules.count; rule++) {
        if (RULE_METHODS[rule->kind].need == NEEDS_BASELINE && !has_baseline)
            return budget_refuse(
                budget, rule->line, error,
                "%s needs --baseline, with an earlier dump or what `heapsift baseline` wrote", rule->name);
        if (RULE_METHODS[rule->kind].need == NEEDS_LOG && !has_logs)
            return budget_refuse(budget, rule->line, error,
                                 "%s needs --gc-log; the JVM writes one with -Xlog:gc*:file=gc.log, or up to "
                                 "JDK 8 with -Xloggc:gc.log",
                                 rule->name);
    }
    return true;
}

static bool match_owners(Judge *judge, const char *pattern, Matches *matches, Error *error) {
    if (!judge->owners) judge->owners = owner_sizes_open(judge->heap);
    for (size_t i = 0; i < owner_sizes_count(judge->owners); i++) {
        if (!name_matches_member(pattern, owner_sizes_name(judge->owners, i))) continue;
        owner_sizes_want(judge->owners, i);
        ARRAY_PUSH(&matches->owners, i);
    }
    if (matches->owners.count > 0) return true;
    Nearest whole = {.word = pattern}, simple = {.word = name_simple_member(pattern)};
    for (size_t i = 0; i < owner_sizes_count(judge->owners); i++) {
        nearest_offer(&whole, owner_sizes_name(judge->owners, i));
        nearest_offer(&simple, name_simple_member(owner_sizes_name(judge->owners, i)));
    }
    const char *nearest = whole.name ? whole.name : simple.name;
    return error_input(error, "no reference field or running method matches '%s'; %s", pattern,
                       nearest ? arena_format(judge->arena, "did you mean '%s'?", nearest)
                               : "name a field by the class that declares it.");
}

static bool match_classes(Judge *judge, const char *pattern, Matches *matches, Error *error) {
    if (!(matches->classes = class_sizes_choose(judge->heap, pattern, judge->arena, error))) return false;
    if (class_sizes_look_like_interfaces(judge->heap, matches->classes))
        matches->warning = "What it matches has no instances, fields or subclasses, and may be an interface. "
                           "A dump does not record who implements one, so name the classes that do.";
    return true;
}

static bool match(Judge *judge, const Rule *rule, Matches *matches, Error *error) {
    Error cause;
    if ((RULE_METHODS[rule->kind].matching == MATCHES_CLASSES ? match_classes : match_owners)(
            judge, rule->subject, matches, &cause))
        return true;
    matches->warning = arena_format(judge->arena, "It is optional, and %s", cause.message);
    return rule->is_optional ||
           budget_refuse(judge->budget, rule->subject_line, error,
                         "%s\nIf it may be absent from a dump, add `optional: true` to the rule.",
                         cause.message);
}

// Finds what the rule matches, and fails if it cannot be judged.
static bool prepare(Judge *judge, const Rule *rule, Matches *matches, Error *error) {
    const Baseline *baseline = judge->inputs.baseline;
    if (RULE_METHODS[rule->kind].need == NEEDS_BASELINE && !baseline_has_layout_of(baseline, judge->heap))
        return budget_refuse(
            judge->budget, rule->line, error,
            "growth cannot be measured from %s, whose JVM gave objects other sizes; make the "
            "baseline with the same JDK, collector and -Xmx",
            baseline->path);
    if (!gc_rules_prepare(judge, rule, error)) return false;
    return RULE_METHODS[rule->kind].matching == MATCHES_NOTHING || match(judge, rule, matches, error);
}

static void judge_rule(Judge *judge, const Matches *matches, Outcome *outcome) {
    RuleKind kind = outcome->rule->kind;
    outcome->warning = matches->warning;
    if (RULE_METHODS[kind].matching == MATCHES_NOTHING || matches->classes || matches->owners.count > 0) {
        RULE_METHODS[kind].judge(judge, matches, outcome);
    } else {
        outcome->has_passed = outcome->is_unmatched = true;
        outcome->remark = "It is optional, and nothing matches.";
    }
}

bool gate_run(Gate *gate, Heap *heap, const Budget *budget, GateInputs inputs, Error *error) {
    *gate = (Gate){.count = budget->rules.count};
    gate->outcomes = arena_new(&gate->arena, gate->count, sizeof *gate->outcomes);
    Judge judge = {.heap = heap,
                   .budget = budget,
                   .inputs = inputs,
                   .arena = &gate->arena,
                   .matches = arena_new(&gate->arena, gate->count, sizeof(Matches))};
    bool ok = !inputs.baseline || baseline_check_model(inputs.baseline, heap, error);
    for (size_t i = 0; ok && i < gate->count; i++)
        ok = prepare(&judge, &budget->rules.items[i], &judge.matches[i], error);
    for (size_t i = 0; ok && i < gate->count; i++) {
        gate->outcomes[i] = (Outcome){.rule = &budget->rules.items[i], .chain.owner = -1};
        judge_rule(&judge, &judge.matches[i], &gate->outcomes[i]);
        gate->failures += !gate->outcomes[i].has_passed;
    }
    for (size_t i = 0; i < gate->count; i++) free(judge.matches[i].owners.items);
    owner_sizes_close(judge.owners);
    growth_destroy(&judge.growth);
    return ok;
}

void gate_destroy(Gate *gate) {
    arena_destroy(&gate->arena);
}
