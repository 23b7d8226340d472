#include "analyzer/gate/judges.h"

#include "analyzer/diagnose/gather.h"
#include "analyzer/gate/class_sizes.h"
#include "analyzer/gate/direct_rules.h"
#include "analyzer/gate/gc_rules.h"
#include "analyzer/gate/owner_rules.h"
#include "analyzer/growth/jdk_change.h"
#include "analyzer/ownership/retained_set.h"
#include "base/text.h"

#include <string.h>

static void blame_suspect(Judge *judge, Outcome *outcome, const Suspect *suspect) {
    judge_blame(judge, outcome, suspect->object);
    outcome->owner = arena_text(judge->arena, suspect->owner);
}

static void judge_heap_size(Judge *judge, const Matches *matches, Outcome *outcome) {
    (void)matches;
    if (outcome_settle(outcome, (double)summary_bytes(&judge->query->heap->summary))) return;
    Findings findings = gather_findings(judge->query);
    if (findings.suspects.count > 0) {
        const Suspect *largest = findings.suspects.items;
        blame_suspect(judge, outcome, largest);
        outcome->remark = arena_format(judge->arena, "The largest owner is `%s`, with %s.", largest->owner,
                                       text_bytes(largest->bytes).text);
    }
    findings_destroy(&findings);
}

static void judge_heap_growth(Judge *judge, const Matches *matches, Outcome *outcome) {
    enum { MOST_NAMED = 3, LEAST_FRACTION = 10 };
    (void)matches;
    const Baseline *baseline = judge->inputs.baseline;
    Change bytes = {baseline->bytes, summary_bytes(&judge->query->heap->summary)};
    int64_t of_jdk = judge->has_other_jdk ? jdk_change_bytes(judge->query->heap, &baseline->holdings,
                                                             &judge_growth(judge)->holdings)
                                          : 0;
    const char *left_out =
        of_jdk == 0 ? ""
                    : arena_format(judge->arena, "The JDK's own objects %s by %s, which is left out.",
                                   of_jdk < 0 ? "shrank" : "grew", text_bytes((uint64_t)llabs(of_jdk)).text);
    if (*left_out) outcome->remark = left_out;
    if (outcome_settle(
            outcome, change_in(outcome->rule->unit, (Change){bytes.before, bytes.after - (uint64_t)of_jdk})))
        return;
    outcome->remark = arena_format(judge->arena, "The heap %s.%s%s", change_text(bytes, judge->arena),
                                   *left_out ? " " : "", left_out);
    const Growth *growth = judge_growth(judge);
    if (growth->owners.count == 0) return;
    const OwnerGrowth *rows = growth->owners.items;
    for (size_t i = 0; i < MIN(growth->owners.count, MOST_NAMED); i++)
        if (change_delta(rows[i].bytes) >= change_delta(rows->bytes) / LEAST_FRACTION)
            outcome->remark = arena_format(judge->arena, "%s `%s` %s.", outcome->remark, rows[i].owner,
                                           change_text(rows[i].bytes, judge->arena));
    outcome->chain = growth_chain(judge->query, rows, judge->inputs.show_values, judge->arena);
    outcome->owner = arena_text(judge->arena, rows->owner);
}

static void judge_class_instances(Judge *judge, const Matches *matches, Outcome *outcome) {
    if (!judge->weakly_held) judge->weakly_held = class_sizes_weakly_held(judge->query, judge->arena);
    uint64_t instances = class_sizes_instances(judge->query->heap, matches->classes, judge->weakly_held),
             held;
    if (outcome_settle(outcome, (double)instances)) return;
    judge_blame(judge, outcome, class_sizes_most_held(judge->query, matches->classes, &held));
    if (instances > 1 && held > 0)
        outcome->remark = arena_format(judge->arena, "This chain holds %s of them.",
                                       held == instances ? "all" : text_count(held).text);
}

static void judge_class_size(Judge *judge, const Matches *matches, Outcome *outcome) {
    if (outcome_settle(outcome, (double)retained_set_of_classes(judge->query, matches->classes, NULL)))
        return;
    ObjectIndex largest;
    retained_set_of_classes(judge->query, matches->classes, &largest);
    judge_blame(judge, outcome, largest);
    outcome->remark =
        arena_format(judge->arena, "This instance is the largest of %s, and retains %s.",
                     text_count(class_sizes_instances(judge->query->heap, matches->classes, NULL)).text,
                     text_bytes(heap_get(judge->query->heap, COLUMN_RETAINED, largest)).text);
}

static void judge_verdict(Judge *judge, const Matches *matches, Outcome *outcome) {
    (void)matches;
    GateInputs inputs = judge->inputs;
    Diagnosis *diagnosis = diagnosis_make(
        judge->query, (DiagnosisInputs){inputs.dump_name, inputs.pauses ? inputs.pauses->summary : NULL,
                                        inputs.baseline, inputs.experiment, NULL});
    Verdict verdict = diagnosis->verdict;
    outcome->verdict = VERDICT_KIND_NAMES[verdict.kind];
    outcome->has_passed = strcmp(outcome->verdict, outcome->rule->subject) != 0;
    if (!outcome->has_passed) {
        outcome->remark =
            arena_format(judge->arena, "The confidence is %s.", CONFIDENCE_NAMES[verdict.confidence]);
        for (size_t i = 0; i < verdict.evidence.count; i++)
            outcome->remark =
                arena_format(judge->arena, "%s %s", outcome->remark, verdict.evidence.items[i].text);
        if (verdict.culprit) blame_suspect(judge, outcome, diagnosis_culprit(diagnosis));
    }
    diagnosis_destroy(diagnosis);
}

const RuleMethod RULE_METHODS[RULE_KIND_COUNT] = {
    [RULE_HEAP_SIZE] = {judge_heap_size, NEEDS_NOTHING, MATCHES_NOTHING},
    [RULE_HEAP_GROWTH] = {judge_heap_growth, NEEDS_BASELINE, MATCHES_NOTHING},
    [RULE_DIRECT_SIZE] = {direct_rules_judge_size, NEEDS_NOTHING, MATCHES_NOTHING},
    [RULE_DIRECT_GROWTH] = {direct_rules_judge_growth, NEEDS_BASELINE, MATCHES_NOTHING},
    [RULE_CLASS_INSTANCES] = {judge_class_instances, NEEDS_NOTHING, MATCHES_CLASSES},
    [RULE_CLASS_SIZE] = {judge_class_size, NEEDS_NOTHING, MATCHES_CLASSES},
    [RULE_OWNER_SIZE] = {owner_rules_judge_size, NEEDS_NOTHING, MATCHES_OWNERS},
    [RULE_OWNER_GROWTH] = {owner_rules_judge_growth, NEEDS_BASELINE, MATCHES_OWNERS},
    [RULE_PAUSE] = {gc_rules_judge, NEEDS_LOG, MATCHES_NOTHING},
    [RULE_THROUGHPUT] = {gc_rules_judge, NEEDS_LOG, MATCHES_NOTHING},
    [RULE_FULL_GCS] = {gc_rules_judge, NEEDS_LOG, MATCHES_NOTHING},
    [RULE_VERDICT] = {judge_verdict, NEEDS_NOTHING, MATCHES_NOTHING},
};
