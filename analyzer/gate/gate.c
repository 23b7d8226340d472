#include "analyzer/gate/gate.h"

#include "analyzer/gate/class_sizes.h"
#include "analyzer/gate/gc_rules.h"
#include "analyzer/gate/judges.h"
#include "analyzer/gate/owner_rules.h"
#include "analyzer/growth/jdk_change.h"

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

static bool match_classes(Judge *judge, const char *pattern, Matches *matches, Error *error) {
    const bool *classes = class_sizes_choose(judge->query->heap, pattern, judge->arena, error);
    if (!classes) return false;
    if (class_sizes_look_like_interfaces(judge->query->heap, classes))
        return error_input(
            error,
            "what '%s' matches has no instances, fields or subclasses, and may be an interface. A "
            "dump does not record who implements one, so name the classes that do, or the field "
            "that holds them.",
            pattern);
    matches->classes = classes;
    return true;
}

static bool match(Judge *judge, const Rule *rule, Matches *matches, Error *error) {
    Error cause;
    if ((RULE_METHODS[rule->kind].matching == MATCHES_CLASSES ? match_classes : owner_rules_match)(
            judge, rule->subject, matches, &cause))
        return true;
    matches->warning = arena_format(judge->arena, "It is optional, and %s", cause.message);
    return rule->is_optional ||
           budget_refuse(judge->budget, rule->subject_line, error,
                         "%s\nIf a dump may have nothing for it to count, add `optional: true` to the rule.",
                         cause.message);
}

// Finds what the rule matches, and fails if it cannot be judged.
static bool prepare(Judge *judge, const Rule *rule, Matches *matches, Error *error) {
    const Baseline *baseline = judge->inputs.baseline;
    if (RULE_METHODS[rule->kind].need == NEEDS_BASELINE &&
        !baseline_has_layout_of(baseline, judge->query->heap))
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
        outcome->remark = "It is optional, and has nothing to count.";
    }
}

bool gate_run(Gate *gate, Query *query, const Budget *budget, GateInputs inputs, Error *error) {
    *gate = (Gate){.count = budget->rules.count};
    gate->outcomes = arena_new(&gate->arena, gate->count, sizeof *gate->outcomes);
    if (inputs.baseline) gate->jdk_change = jdk_change_text(query, inputs.baseline, &gate->arena);
    Judge judge = {.query = query,
                   .budget = budget,
                   .inputs = inputs,
                   .arena = &gate->arena,
                   .has_other_jdk = gate->jdk_change,
                   .matches = arena_new(&gate->arena, gate->count, sizeof(Matches))};
    bool ok = !inputs.baseline || baseline_check_model(inputs.baseline, query->heap, error);
    for (size_t i = 0; ok && i < gate->count; i++)
        ok = prepare(&judge, &budget->rules.items[i], &judge.matches[i], error);
    for (size_t i = 0; ok && i < gate->count; i++) {
        gate->outcomes[i] = (Outcome){.rule = &budget->rules.items[i], .chain.owner = -1};
        judge_rule(&judge, &judge.matches[i], &gate->outcomes[i]);
        gate->failures += !gate->outcomes[i].has_passed;
    }
    for (size_t i = 0; i < gate->count; i++) free(judge.matches[i].owners.items);
    owner_sizes_close(judge.owners);
    free(judge.renames.items);
    growth_destroy(&judge.growth);
    return ok;
}

void gate_destroy(Gate *gate) {
    arena_destroy(&gate->arena);
}
