#include "analyzer/gate/direct_rules.h"

#include "analyzer/diagnose/gather.h"
#include "base/text.h"

uint64_t direct_memory_used(Query *query) {
    Findings findings = gather_findings(query);
    uint64_t used = (uint64_t)findings_seen(&findings, SEEN_DIRECT_USED);
    findings_destroy(&findings);
    return used;
}

// Blames the holding whose buffers have most memory or, with `growth`, have gained most.
static void blame_buffers(Judge *judge, Outcome *outcome, const Holdings *holdings, const Growth *growth) {
    uint32_t best = 0;
    int64_t most = 0;
    for (uint32_t i = 1; i < holdings->count; i++) {
        const Holding *holding = &holdings->items[i];
        int64_t amount = (int64_t)(holding->total[MEASURE_DIRECT] -
                                   (growth ? growth->totals_before[i][MEASURE_DIRECT] : 0));
        if (holding->own[MEASURE_DIRECT] == 0 || amount <= most) continue;
        best = i;
        most = amount;
    }
    const char *start = outcome->remark ? arena_format(judge->arena, "%s ", outcome->remark) : "";
    if (best == 0) {
        outcome->remark = arena_format(
            judge->arena, "%sNo reachable buffer accounts for it, so it may await the collector.", start);
        return;
    }
    judge_blame(judge, outcome, holdings->items[best].example);
    outcome->owner = arena_text(judge->arena, holdings_owner(judge->query->heap, holdings, best));
    outcome->remark = arena_format(judge->arena, "%sThe buffers of `%s` have %s.", start, outcome->owner,
                                   text_bytes(holdings->items[best].total[MEASURE_DIRECT]).text);
}

void direct_rules_judge_size(Judge *judge, const Matches *matches, Outcome *outcome) {
    (void)matches;
    if (outcome_settle(outcome, (double)direct_memory_used(judge->query))) return;
    Holdings holdings = holdings_load(judge->query->heap, judge->arena);
    blame_buffers(judge, outcome, &holdings, NULL);
}

void direct_rules_judge_growth(Judge *judge, const Matches *matches, Outcome *outcome) {
    (void)matches;
    const Baseline *baseline = judge->inputs.baseline;
    // Version 1 has only the buffers' capacities.
    Change bytes = baseline->version == 1
                       ? (Change){baseline->holdings.items->total[MEASURE_DIRECT],
                                  judge_growth(judge)->holdings.items->total[MEASURE_DIRECT]}
                       : (Change){baseline->direct_bytes, direct_memory_used(judge->query)};
    if (outcome_settle(outcome, change_in(outcome->rule->unit, bytes))) return;
    outcome->remark = arena_format(judge->arena, "Direct memory %s.", change_text(bytes, judge->arena));
    blame_buffers(judge, outcome, &judge_growth(judge)->holdings, judge_growth(judge));
}
