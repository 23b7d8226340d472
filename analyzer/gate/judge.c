#include "analyzer/gate/judge.h"

#include "base/text.h"

bool outcome_settle(Outcome *outcome, double actual) {
    const Rule *rule = outcome->rule;
    outcome->actual = actual;
    return outcome->has_passed = actual <= rule->limit;
}

void judge_blame(Judge *judge, Outcome *outcome, ObjectIndex object) {
    if (object == NO_OBJECT) return;
    Chain chain = chain_find(judge->query, object, COLUMN_HOLDER, judge->inputs.show_values, judge->arena);
    outcome->chain = chain;
    outcome->owner = chain.owner < 0 ? NULL : chain.steps[chain.owner].link.name;
}

const Growth *judge_growth(Judge *judge) {
    if (!judge->inputs.baseline) return NULL;
    if (!judge->growth.totals_before) judge->growth = growth_measure(judge->query, judge->inputs.baseline);
    return &judge->growth;
}

uint64_t judge_growth_of_all_owners(Judge *judge) {
    const Growth *growth = judge_growth(judge);
    uint64_t sum = 0;
    for (size_t i = 0; i < growth->owners.count; i++)
        sum += (uint64_t)change_delta(growth->owners.items[i].bytes);
    return sum;
}

double change_in(Unit unit, Change bytes) {
    double delta = (double)change_delta(bytes);
    return unit == UNIT_FRACTION ? delta / (double)MAX(bytes.before, 1) : delta;
}

const char *change_text(Change bytes, Arena *arena) {
    return arena_format(arena, "%s by %s, from %s to %s", change_delta(bytes) < 0 ? "shrank" : "grew",
                        text_bytes((uint64_t)llabs(change_delta(bytes))).text, text_bytes(bytes.before).text,
                        text_bytes(bytes.after).text);
}
