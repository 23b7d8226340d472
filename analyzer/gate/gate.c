#include "analyzer/gate/gate.h"

#include "analyzer/diagnose/verdict.h"
#include "analyzer/gate/class_sizes.h"
#include "analyzer/growth/growth.h"
#include "analyzer/growth/owner_sizes.h"
#include "analyzer/heap/names.h"
#include "base/nearest.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

// What a rule's pattern matches.
typedef struct {
    const bool *classes;
    ARRAY(size_t) owners;
    const char *warning;
} Matches;

typedef struct {
    Heap *heap;
    const Budget *budget;
    GateInputs inputs;
    Arena *arena;
    OwnerSizes *owners;
    Growth growth;    // measured on first use
    Matches *matches; // by rule
} Judge;

typedef void RuleJudge(Judge *judge, const Matches *matches, Outcome *outcome);

static bool settle(Outcome *outcome, double actual) {
    const Rule *rule = outcome->rule;
    outcome->actual = actual;
    return outcome->has_passed =
               rule->kind == RULE_THROUGHPUT ? actual >= rule->limit : actual <= rule->limit;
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
    ObjectIndex largest;
    if (settle(outcome, (double)class_sizes_retained(judge->heap, matches->classes, &largest))) return;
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

static const char *event_text(const GcEvent *event, Arena *arena) {
    const char *text = arena_format(arena, "a %s pause", GC_KIND_NAMES[event->kind]);
    if (event->cause.text[0]) text = arena_format(arena, "%s (%s)", text, event->cause.text);
    return isnan(event->time) ? text : arena_format(arena, "%s at %s", text, text_duration(event->time).text);
}

static void judge_pause(Judge *judge, const Matches *matches, Outcome *outcome) {
    (void)matches;
    const GcEvent *longest = &judge->inputs.pauses->longest;
    // Logs give microseconds at best, and the limit's own rounding must not fail a pause that equals it.
    double duration =
        fabs(longest->duration - outcome->rule->limit) < 1e-9 ? outcome->rule->limit : longest->duration;
    if (!settle(outcome, duration))
        outcome->remark = arena_format(judge->arena, "The longest is %s.", event_text(longest, judge->arena));
}

static void judge_throughput(Judge *judge, const Matches *matches, Outcome *outcome) {
    (void)matches;
    const Pauses *pauses = judge->inputs.pauses;
    if (!settle(outcome, pauses->throughput))
        outcome->remark =
            arena_format(judge->arena, "Pauses took %s of %s.",
                         text_duration(pauses->summary->pause_total - pauses->left_out_seconds).text,
                         text_duration(pauses->summary->elapsed - pauses->left_out_seconds).text);
}

static void judge_full_gcs(Judge *judge, const Matches *matches, Outcome *outcome) {
    (void)matches;
    const Pauses *pauses = judge->inputs.pauses;
    if (!settle(outcome, (double)pauses->full_gcs))
        outcome->remark =
            arena_format(judge->arena, "The first is %s.", event_text(&pauses->first_full, judge->arena));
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

typedef enum { NEEDS_NOTHING, NEEDS_BASELINE, NEEDS_LOG } Need;
typedef enum { MATCHES_NOTHING, MATCHES_CLASSES, MATCHES_OWNERS } Matching;

static const struct {
    RuleJudge *judge;
    Need need;
    Matching matching;
} RULES[RULE_KIND_COUNT] = {
    [RULE_HEAP_SIZE] = {judge_heap_size, NEEDS_NOTHING, MATCHES_NOTHING},
    [RULE_HEAP_GROWTH] = {judge_heap_growth, NEEDS_BASELINE, MATCHES_NOTHING},
    [RULE_CLASS_INSTANCES] = {judge_class_instances, NEEDS_NOTHING, MATCHES_CLASSES},
    [RULE_CLASS_SIZE] = {judge_class_size, NEEDS_NOTHING, MATCHES_CLASSES},
    [RULE_OWNER_SIZE] = {judge_owner_size, NEEDS_NOTHING, MATCHES_OWNERS},
    [RULE_OWNER_GROWTH] = {judge_owner_growth, NEEDS_BASELINE, MATCHES_OWNERS},
    [RULE_PAUSE] = {judge_pause, NEEDS_LOG, MATCHES_NOTHING},
    [RULE_THROUGHPUT] = {judge_throughput, NEEDS_LOG, MATCHES_NOTHING},
    [RULE_FULL_GCS] = {judge_full_gcs, NEEDS_LOG, MATCHES_NOTHING},
    [RULE_VERDICT] = {judge_verdict, NEEDS_NOTHING, MATCHES_NOTHING},
};

bool gate_has_rule(const Budget *budget, RuleKind kind) {
    for (size_t i = 0; i < budget->rules.count; i++)
        if (budget->rules.items[i].kind == kind) return true;
    return false;
}

bool gate_check_inputs(const Budget *budget, bool has_baseline, bool has_logs, Error *error) {
    for (const Rule *rule = budget->rules.items; rule < budget->rules.items + budget->rules.count; rule++) {
        if (RULES[rule->kind].need == NEEDS_BASELINE && !has_baseline)
            return budget_refuse(
                budget, rule->line, error,
                "%s needs --baseline, with an earlier dump or what `heapsift baseline` wrote", rule->name);
        if (RULES[rule->kind].need == NEEDS_LOG && !has_logs)
            return budget_refuse(budget, rule->line, error,
                                 "%s needs --gc-log; the JVM writes one with -Xlog:gc*:file=gc.log",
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
    if ((RULES[rule->kind].matching == MATCHES_CLASSES ? match_classes : match_owners)(judge, rule->subject,
                                                                                       matches, &cause))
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
    if (RULES[rule->kind].need == NEEDS_BASELINE && !baseline_has_layout_of(baseline, judge->heap))
        return budget_refuse(
            judge->budget, rule->line, error,
            "growth cannot be measured from %s, whose JVM gave objects other sizes; make the "
            "baseline with the same JDK, collector and -Xmx",
            baseline->path);
    if (rule->kind == RULE_THROUGHPUT && isnan(judge->inputs.pauses->throughput))
        return budget_refuse(
            judge->budget, rule->line, error,
            "the log lacks times or pauses, so it does not tell the throughput; log with -Xlog:gc*");
    if (rule->kind == RULE_PAUSE && judge->inputs.pauses->summary->pauses == 0)
        return budget_refuse(judge->budget, rule->line, error,
                             "the log does not tell the pauses of its collections; log with -Xlog:gc*");
    return RULES[rule->kind].matching == MATCHES_NOTHING || match(judge, rule, matches, error);
}

static void judge_rule(Judge *judge, const Matches *matches, Outcome *outcome) {
    RuleKind kind = outcome->rule->kind;
    outcome->warning = matches->warning;
    if (RULES[kind].matching == MATCHES_NOTHING || matches->classes || matches->owners.count > 0) {
        RULES[kind].judge(judge, matches, outcome);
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
