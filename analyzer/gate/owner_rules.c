#include "analyzer/gate/owner_rules.h"

#include "analyzer/gate/old_sizes.h"
#include "analyzer/growth/pool_owners.h"
#include "analyzer/heap/names.h"
#include "analyzer/heap/threads.h"
#include "base/nearest.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

static const Renames *renames_of(Judge *judge) {
    if (judge->inputs.baseline && !judge->knows_renames)
        judge->renames =
            renames_find(judge->query, judge->inputs.baseline, judge_growth(judge), judge->arena);
    judge->knows_renames = true;
    return &judge->renames;
}

static const char *hint_for(Judge *judge, const char *pattern) {
    const Renames *renames = renames_of(judge);
    for (const Rename *rename = renames->items; rename < renames->items + renames->count; rename++)
        if (name_matches_member(pattern, rename->before))
            return arena_format(judge->arena, "it has been renamed to '%s' since the baseline.",
                                rename->after);
    Nearest whole = {.word = pattern}, simple = {.word = name_simple_member(pattern)};
    for (size_t i = 0; i < owner_sizes_count(judge->owners); i++) {
        nearest_offer(&whole, owner_sizes_name(judge->owners, i));
        nearest_offer(&simple, name_simple_member(owner_sizes_name(judge->owners, i)));
    }
    const char *nearest = whole.name ? whole.name : simple.name;
    return nearest ? arena_format(judge->arena, "did you mean '%s'?", nearest)
                   : "name a field by the class that declares it.";
}

bool owner_rules_match(Judge *judge, const char *pattern, Matches *matches, Error *error) {
    if (!judge->owners) judge->owners = owner_sizes_open(judge->query);
    bool knows_locals = threads_stacks(judge->query->heap)->locals.count > 0, has_methods = false,
         has_fields = false;
    for (size_t i = 0; i < owner_sizes_count(judge->owners); i++) {
        Link link = owner_sizes_link(judge->owners, i);
        if (!name_matches_member(pattern, link.name)) continue;
        has_methods |= link.kind == LINK_LOCAL;
        has_fields |= link.kind != LINK_LOCAL;
        if ((link.kind == LINK_LOCAL && !knows_locals) || !owner_sizes_is_present(judge->owners, i)) continue;
        owner_sizes_want(judge->owners, i);
        ARRAY_PUSH(&matches->owners, i);
    }
    if (matches->owners.count > 0) return true;
    if (has_fields)
        return error_input(
            error, "no reachable object has the field '%s'; was it still in use when the heap was dumped?",
            pattern);
    if (has_methods)
        return error_input(error, "'%s' is a method, and this dump records no local variables.", pattern);
    return error_input(error, "no reference field or running method matches '%s'; %s", pattern,
                       hint_for(judge, pattern));
}

static void blame_owner(Judge *judge, Outcome *outcome, OwnerSize size) {
    if (size.target == NO_OBJECT) return;
    Link link = {size.link.kind, arena_text(judge->arena, size.link.name)};
    outcome->chain =
        chain_through(judge->query, size.source, link, size.target, judge->inputs.show_values, judge->arena);
    outcome->owner = link.name;
}

static void add_remark(Judge *judge, Outcome *outcome, const char *text) {
    outcome->remark = outcome->remark ? arena_format(judge->arena, "%s %s", outcome->remark, text) : text;
}

void owner_rules_judge_size(Judge *judge, const Matches *matches, Outcome *outcome) {
    OwnerSize size =
        owner_sizes_measure_together(judge->owners, matches->owners.items, matches->owners.count);
    if (outcome_settle(outcome, (double)size.bytes)) return;
    uint64_t own = judge->budget->has_old_sizes ? old_sizes_within_limit(judge, matches, size) : size.bytes;
    if ((double)own <= outcome->rule->limit) {
        outcome_settle(outcome, (double)own);
        outcome->remark =
            arena_format(judge->arena, "It also leads to %s that other rules of this budget limit.",
                         text_bytes(size.bytes - own).text);
        return;
    }
    blame_owner(judge, outcome, size);
    if (matches->owners.count > 1)
        outcome->remark =
            arena_format(judge->arena, "That is %s owners together; `%s` has the largest object.",
                         text_count(matches->owners.count).text, outcome->owner);
    if ((double)(size.bytes - size.indirect_bytes) <= outcome->rule->limit)
        add_remark(
            judge, outcome,
            arena_format(
                judge->arena,
                "Of its size, %s is also held from elsewhere, such as by a pool's thread or another field.",
                text_bytes(size.indirect_bytes).text));
    if (judge->budget->has_old_sizes)
        add_remark(
            judge, outcome,
            "Release 0.1.0 wrote this budget, and left out much of what an owner shares with a thread or "
            "another field. If the program has not changed, write the budget again with `heapsift check "
            "--init`.");
}

typedef struct {
    OwnerSize size;
    Change bytes;
    double growth; // in the rule's unit
} Grown;

// Of several that fail, the one to show: a field rather than a method, one of few objects rather than one
// that each entry has, then the one that grew by most bytes, and then the innermost.
static bool tells_more(const Grown *one, const Grown *other, double limit) {
    if (one->growth <= limit || other->growth <= limit) return one->growth > other->growth;
    if (owner_size_is_of_few(one->size) != owner_size_is_of_few(other->size))
        return owner_size_is_of_few(one->size);
    int64_t more = change_delta(one->bytes) - change_delta(other->bytes);
    if (llabs(more) > change_delta(other->bytes) / 10) return more > 0;
    if (link_is_field(one->size.link) != link_is_field(other->size.link))
        return link_is_field(one->size.link);
    return one->bytes.after < other->bytes.after;
}

// 0 if the baseline lacks it.
static uint64_t stored_size(Judge *judge, const char *name) {
    NamedSizes stored = judge->inputs.baseline->owners;
    uint64_t bytes = named_sizes_find(stored, name).bytes;
    if (bytes > 0) return bytes;
    const Renames *renames = renames_of(judge);
    for (const Rename *rename = renames->items; rename < renames->items + renames->count; rename++)
        if (strcmp(rename->after, name) == 0) return named_sizes_find(stored, rename->before).bytes;
    return 0;
}

static uint64_t size_before(Judge *judge, const Rule *rule, OwnerSize size) {
    if (size.bytes <= BASELINE_LEAST_BYTES)
        return named_sizes_find(judge->inputs.baseline->owners, size.link.name).bytes;
    uint64_t before = stored_size(judge, size.link.name);
    // A new field or method that refers to what was there already has added nothing to the heap.
    if (before == 0 && strchr(rule->subject, '*'))
        before = size.bytes - MIN(judge_growth_of_all_owners(judge), size.bytes);
    return baseline_has_current_owners(judge->inputs.baseline) ? before
                                                               : old_sizes_before(judge, size, before);
}

// The JDK's own fields change with its release, and the compiler numbers anonymous classes anew. A pattern
// with a star passes over those, where it has others to judge.
static bool is_comparable(const Judge *judge, Link link) {
    if (judge->has_other_jdk && heap_origin(judge->query->heap, link.name) == ORIGIN_PLATFORM) return false;
    return link_is_in_source(link);
}

// Each owner is judged on its own, so that a large and stable one cannot cover for another.
void owner_rules_judge_growth(Judge *judge, const Matches *matches, Outcome *outcome) {
    const Rule *rule = outcome->rule;
    Marks marks = baseline_has_current_owners(judge->inputs.baseline)
                      ? (Marks){0}
                      : pool_owners_mark_growth(judge_growth(judge), judge->query);
    owner_sizes_mark(judge->owners, marks.items, marks.count);
    OwnerSize *sizes = owner_sizes_measure_each(judge->owners, matches->owners.items, matches->owners.count);
    owner_sizes_mark(judge->owners, NULL, 0);
    bool has_comparable = false;
    for (size_t i = 0; i < matches->owners.count; i++) {
        sizes[i].link = owner_sizes_link(judge->owners, matches->owners.items[i]);
        has_comparable |= is_comparable(judge, sizes[i].link);
    }
    Grown worst = {.growth = -INFINITY};
    for (size_t i = 0; i < matches->owners.count; i++) {
        if (has_comparable && !is_comparable(judge, sizes[i].link)) continue;
        Grown grown = {sizes[i], .bytes = {MAX(size_before(judge, rule, sizes[i]), BASELINE_LEAST_BYTES),
                                           MAX(sizes[i].bytes, BASELINE_LEAST_BYTES)}};
        int64_t delta = change_delta(grown.bytes);
        grown.growth =
            delta > 0 && (uint64_t)delta <= rule->tolerance ? 0 : change_in(rule->unit, grown.bytes);
        if (tells_more(&grown, &worst, rule->limit)) worst = grown;
    }
    free(sizes);
    free(marks.items);
    if (outcome_settle(outcome, worst.growth)) return;
    blame_owner(judge, outcome, worst.size);
    outcome->remark =
        worst.bytes.before > BASELINE_LEAST_BYTES
            ? arena_format(judge->arena, "`%s` %s.", outcome->owner, change_text(worst.bytes, judge->arena))
            : arena_format(judge->arena, "`%s` grew from %s or less to %s.", outcome->owner,
                           text_bytes(BASELINE_LEAST_BYTES).text, text_bytes(worst.bytes.after).text);
}
