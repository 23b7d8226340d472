#include "analyzer/gate/gc_rules.h"

#include "base/text.h"

#include <math.h>

bool gc_rules_prepare(Judge *judge, const Rule *rule, Error *error) {
    const Pauses *pauses = judge->inputs.pauses;
    if (rule->kind == RULE_THROUGHPUT && isnan(pauses->throughput))
        return budget_refuse(
            judge->budget, rule->line, error,
            "the log lacks times or pauses, so it does not tell the throughput; log with -Xlog:gc*");
    if (rule->kind == RULE_PAUSE && pauses->summary->pauses == 0)
        return budget_refuse(judge->budget, rule->line, error,
                             "the log does not tell the pauses of its collections; log with -Xlog:gc*");
    return true;
}

static const char *event_text(const GcEvent *event, Arena *arena) {
    const char *text = arena_format(arena, "a %s pause", GC_KIND_NAMES[event->kind]);
    if (event->cause.text[0]) text = arena_format(arena, "%s (%s)", text, event->cause.text);
    return isnan(event->time) ? text : arena_format(arena, "%s at %s", text, text_duration(event->time).text);
}

void gc_rules_judge(Judge *judge, const Matches *matches, Outcome *outcome) {
    (void)matches;
    const Pauses *pauses = judge->inputs.pauses;
    double limit = outcome->rule->limit;
    const char *remark;
    if (outcome->rule->kind == RULE_PAUSE) {
        // Logs give microseconds at best, and the limit's own rounding must not fail a pause that equals it.
        outcome->actual = fabs(pauses->longest.duration - limit) < 1e-9 ? limit : pauses->longest.duration;
        outcome->has_passed = outcome->actual <= limit;
        remark = arena_format(judge->arena, "The longest is %s.", event_text(&pauses->longest, judge->arena));
    } else if (outcome->rule->kind == RULE_THROUGHPUT) {
        outcome->actual = pauses->throughput;
        outcome->has_passed = outcome->actual >= limit;
        remark = arena_format(judge->arena, "Pauses took %s of %s.",
                              text_duration(pauses->summary->pause_total - pauses->left_out_seconds).text,
                              text_duration(pauses->summary->elapsed - pauses->left_out_seconds).text);
    } else {
        outcome->actual = (double)pauses->full_gcs;
        outcome->has_passed = outcome->actual <= limit;
        remark =
            arena_format(judge->arena, "The first is %s.", event_text(&pauses->first_full, judge->arena));
    }
    if (!outcome->has_passed) outcome->remark = remark;
}
