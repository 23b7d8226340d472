#include "analyzer/gate/judges.h"

#include "analyzer/gate/class_sizes.h"
#include "analyzer/gate/gc_rules.h"
#include "analyzer/ownership/retained_set.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

static bool settle(Outcome *outcome, double actual) {
    const Rule *rule = outcome->rule;
    outcome->actual = actual;
    return outcome->has_passed = actual <= rule->limit;
}

static void blame(Judge *judge, Outcome *outcome, ObjectIndex object) {
    if (object == NO_OBJECT) return;
    Chain chain = chain_find(judge->heap, object, COLUMN_HOLDER, judge->inputs.show_values, judge->arena);
    outcome->chain = chain;
    outcome->owner = chain.owner < 0 ? NULL : chain.steps[chain.owner].link.name;
}

// The chain goes through the owner's own reference, also where the object is charged to another.
static void blame_owner(Judge *judge, Outcome *outcome, OwnerSize size) {
    if (size.target == NO_OBJECT) return;
    blame(judge, outcome, size.source);
    Chain *chain = &outcome->chain;
    Step *steps = arena_new(judge->arena, chain->count + 1, sizeof *steps);
    if (chain->count > 0) memcpy(steps, chain->steps, chain->count * sizeof *steps);
    Link link = {size.link.kind, arena_text(judge->arena, size.link.name)};
    steps[chain->count] = (Step){.object = size.target, .link = link, .via = link_text(link, judge->arena)};
    *chain = (Chain){steps, chain->count + 1, chain->length + 1, (int)chain->count};
    outcome->owner = link.name;
}

static void blame_suspect(Judge *judge, Outcome *outcome, const Suspect *suspect) {
    blame(judge, outcome, suspect->object);
    outcome->owner = arena_text(judge->arena, suspect->owner);
}

// NULL without a baseline.
static const Growth *growth_of(Judge *judge) {
    if (!judge->inputs.baseline) return NULL;
    if (!judge->growth.totals_before) judge->growth = growth_measure(judge->heap, judge->inputs.baseline);
    return &judge->growth;
}

static double growth_in(Unit unit, Change bytes) {
    double delta = (double)change_delta(bytes);
    return unit == UNIT_FRACTION ? delta / (double)MAX(bytes.before, 1) : delta;
}

static const char *change_text(Change bytes, Arena *arena) {
    return arena_format(arena, "%s by %s, from %s to %s", change_delta(bytes) < 0 ? "shrank" : "grew",
                        text_bytes((uint64_t)llabs(change_delta(bytes))).text, text_bytes(bytes.before).text,
                        text_bytes(bytes.after).text);
}

static void judge_heap_size(Judge *judge, const Matches *matches, Outcome *outcome) {
    (void)matches;
    if (settle(outcome, (double)summary_bytes(&judge->heap->summary))) return;
    Findings findings = findings_load(judge->heap);
    if (findings.suspects.count > 0) {
        const Suspect *largest = findings.suspects.items;
        blame_suspect(judge, outcome, largest);
        outcome->remark = arena_format(judge->arena, "The largest owner is `%s`, with %s.", largest->owner,
                                       text_bytes(largest->retained).text);
    }
    findings_destroy(&findings);
}

static void judge_heap_growth(Judge *judge, const Matches *matches, Outcome *outcome) {
    enum { MOST_NAMED = 3, LEAST_FRACTION = 10 };
    (void)matches;
    Change bytes = {judge->inputs.baseline->bytes, summary_bytes(&judge->heap->summary)};
    if (settle(outcome, growth_in(outcome->rule->unit, bytes))) return;
    outcome->remark = arena_format(judge->arena, "The heap %s.", change_text(bytes, judge->arena));
    const Growth *growth = growth_of(judge);
    if (growth->owners.count == 0) return;
    const OwnerGrowth *rows = growth->owners.items;
    for (size_t i = 0; i < MIN(growth->owners.count, MOST_NAMED); i++)
        if (change_delta(rows[i].bytes) >= change_delta(rows->bytes) / LEAST_FRACTION)
            outcome->remark = arena_format(judge->arena, "%s `%s` %s.", outcome->remark, rows[i].owner,
                                           change_text(rows[i].bytes, judge->arena));
    blame(judge, outcome, growth->holdings.items[rows->holding].example);
    outcome->owner = arena_text(judge->arena, rows->owner);
}

static void judge_class_instances(Judge *judge, const Matches *matches, Outcome *outcome) {
    uint64_t instances = class_sizes_instances(judge->heap, matches->classes), held;
    if (settle(outcome, (double)instances)) return;
    blame(judge, outcome, class_sizes_most_held(judge->heap, matches->classes, &held));
    if (instances > 1 && held > 0)
        outcome->remark = arena_format(judge->arena, "This chain holds %s of them.",
                                       held == instances ? "all" : text_count(held).text);
}

static void judge_class_size(Judge *judge, const Matches *matches, Outcome *outcome) {
    if (settle(outcome, (double)retained_set_of_classes(judge->heap, matches->classes, NULL))) return;
    ObjectIndex largest;
    retained_set_of_classes(judge->heap, matches->classes, &largest);
    blame(judge, outcome, largest);
    outcome->remark = arena_format(judge->arena, "This instance is the largest of %s, and retains %s.",
                                   text_count(class_sizes_instances(judge->heap, matches->classes)).text,
                                   text_bytes(heap_get(judge->heap, COLUMN_RETAINED, largest)).text);
}

static void judge_owner_size(Judge *judge, const Matches *matches, Outcome *outcome) {
    OwnerSize size =
        owner_sizes_measure_together(judge->owners, matches->owners.items, matches->owners.count);
    if (settle(outcome, (double)size.bytes)) return;
    blame_owner(judge, outcome, size);
    if (matches->owners.count > 1)
        outcome->remark =
            arena_format(judge->arena, "That is %s owners together; `%s` has the largest object.",
                         text_count(matches->owners.count).text, outcome->owner);
}

typedef struct {
    OwnerSize size;
    Change bytes;
    double growth; // in the rule's unit
} Grown;

// Of several that fail, the one to show: a field of few objects rather than one that each entry has, then the
// one that grew by most bytes, and then the innermost.
static bool tells_more(const Grown *one, const Grown *other, double limit) {
    if (one->growth <= limit || other->growth <= limit) return one->growth > other->growth;
    if (owner_size_is_of_few(one->size) != owner_size_is_of_few(other->size))
        return owner_size_is_of_few(one->size);
    int64_t more = change_delta(one->bytes) - change_delta(other->bytes);
    return llabs(more) > change_delta(other->bytes) / 10 ? more > 0 : one->bytes.after < other->bytes.after;
}

// Each owner is judged on its own, so that a large and stable one cannot cover for another.
static void judge_owner_growth(Judge *judge, const Matches *matches, Outcome *outcome) {
    const Rule *rule = outcome->rule;
    Grown worst = {.growth = -INFINITY};
    OwnerSize *sizes = owner_sizes_measure_each(judge->owners, matches->owners.items, matches->owners.count);
    for (size_t i = 0; i < matches->owners.count; i++) {
        Grown grown = {.size = sizes[i]};
        NamedSize before = named_sizes_find(judge->inputs.baseline->owners,
                                            owner_sizes_name(judge->owners, matches->owners.items[i]));
        grown.bytes =
            (Change){MAX(before.bytes, BASELINE_LEAST_BYTES), MAX(grown.size.bytes, BASELINE_LEAST_BYTES)};
        grown.growth = growth_in(rule->unit, grown.bytes);
        if (tells_more(&grown, &worst, rule->limit)) worst = grown;
    }
    free(sizes);
    if (settle(outcome, worst.growth)) return;
    blame_owner(judge, outcome, worst.size);
    outcome->remark =
        worst.bytes.before > BASELINE_LEAST_BYTES
            ? arena_format(judge->arena, "`%s` %s.", outcome->owner, change_text(worst.bytes, judge->arena))
            : arena_format(judge->arena, "`%s` grew from %s or less to %s.", outcome->owner,
                           text_bytes(BASELINE_LEAST_BYTES).text, text_bytes(worst.bytes.after).text);
}

static void judge_verdict(Judge *judge, const Matches *matches, Outcome *outcome) {
    (void)matches;
    GateInputs inputs = judge->inputs;
    Findings findings = findings_load(judge->heap);
    Verdict verdict =
        verdict_reach(judge->heap, &findings,
                      (Testimony){inputs.dump_name, inputs.pauses ? inputs.pauses->summary : NULL,
                                  growth_of(judge), inputs.experiment});
    outcome->verdict = VERDICT_KIND_NAMES[verdict.kind];
    outcome->has_passed = strcmp(outcome->verdict, outcome->rule->subject) != 0;
    if (!outcome->has_passed) {
        outcome->remark =
            arena_format(judge->arena, "The confidence is %s.", CONFIDENCE_NAMES[verdict.confidence]);
        for (size_t i = 0; i < verdict.evidence.count; i++)
            outcome->remark =
                arena_format(judge->arena, "%s %s", outcome->remark, verdict.evidence.items[i].text);
        if (verdict.has_culprit) blame_suspect(judge, outcome, findings.suspects.items);
    }
    verdict_destroy(&verdict);
    findings_destroy(&findings);
}

const RuleMethod RULE_METHODS[RULE_KIND_COUNT] = {
    [RULE_HEAP_SIZE] = {judge_heap_size, NEEDS_NOTHING, MATCHES_NOTHING},
    [RULE_HEAP_GROWTH] = {judge_heap_growth, NEEDS_BASELINE, MATCHES_NOTHING},
    [RULE_CLASS_INSTANCES] = {judge_class_instances, NEEDS_NOTHING, MATCHES_CLASSES},
    [RULE_CLASS_SIZE] = {judge_class_size, NEEDS_NOTHING, MATCHES_CLASSES},
    [RULE_OWNER_SIZE] = {judge_owner_size, NEEDS_NOTHING, MATCHES_OWNERS},
    [RULE_OWNER_GROWTH] = {judge_owner_growth, NEEDS_BASELINE, MATCHES_OWNERS},
    [RULE_PAUSE] = {gc_rules_judge, NEEDS_LOG, MATCHES_NOTHING},
    [RULE_THROUGHPUT] = {gc_rules_judge, NEEDS_LOG, MATCHES_NOTHING},
    [RULE_FULL_GCS] = {gc_rules_judge, NEEDS_LOG, MATCHES_NOTHING},
    [RULE_VERDICT] = {judge_verdict, NEEDS_NOTHING, MATCHES_NOTHING},
};
