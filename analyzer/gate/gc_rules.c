#include "analyzer/gate/gc_rules.h"

#include "analyzer/diagnose/gather.h"
#include "analyzer/diagnose/other_run.h"
#include "base/text.h"

#include <math.h>

#define HOW_TO_LOG "log with -Xlog:gc*, or up to JDK 8 with -Xloggc:gc.log -XX:+PrintGCDetails"

// What the logs lack could be just what breaks the rule.
static bool check_whole(const Judge *judge, const Rule *rule, Error *error) {
    const GcReadNotes *notes = &judge->inputs.pauses->summary->notes;
    const struct {
        const GcSkipped *skipped;
        const char *what, *remedy;
    } flaws[] = {
        {&notes->unknown_lines, "has GC lines that are cut off or were not understood",
         "Give the file as the JVM wrote it, once the JVM has ended."},
        {&notes->misplaced, "has collections out of order", "Give the files as the JVM wrote them."},
        {&notes->late_starts, "lacks earlier collections of its run",
         "Keep all the rotated files beside it, or turn rotation off: filecount=0 in -Xlog, or up to JDK 8 "
         "-XX:-UseGCLogFileRotation."},
        {&notes->missing, "lacks collections, whose ids it skips",
         "Keep all the rotated files beside it, and filter no lines out."},
    };
    for (size_t i = 0; i < COUNT_OF(flaws); i++) {
        const GcSkipped *skipped = flaws[i].skipped;
        if (skipped->count == 0) continue;
        const char *place = skipped->line == 0 ? ""
                                               : arena_format(judge->arena, " (%s, the first at line %s)",
                                                              text_count(skipped->count).text,
                                                              text_count(skipped->line).text);
        return budget_refuse(judge->budget, rule->line, error, "%s cannot be checked: %s %s%s\n%s",
                             rule->name, skipped->path, flaws[i].what, place, flaws[i].remedy);
    }
    return true;
}

static bool check_same_run(const Judge *judge, const Rule *rule, Error *error) {
    Findings findings = gather_findings(judge->query);
    DumpedRun dump = other_run_figures(judge->query->heap, findings_seen(&findings, SEEN_HEAP_LIMIT));
    findings_destroy(&findings);
    const char *sign = other_run_sign(judge->inputs.pauses->summary, dump, judge->arena);
    return !sign ||
           budget_refuse(judge->budget, rule->line, error,
                         "%s cannot be checked: the GC log is of another run than the dump, since %s\n"
                         "Give the log of the JVM that wrote the dump.",
                         rule->name, sign);
}

bool gc_rules_prepare(Judge *judge, const Rule *rule, Error *error) {
    if (rule->kind != RULE_PAUSE && rule->kind != RULE_THROUGHPUT && rule->kind != RULE_FULL_GCS) return true;
    const Pauses *pauses = judge->inputs.pauses;
    if (!check_whole(judge, rule, error) || !check_same_run(judge, rule, error)) return false;
    if (rule->kind == RULE_THROUGHPUT && isnan(pauses->throughput))
        return budget_refuse(
            judge->budget, rule->line, error,
            "the log lacks times or pauses, so it does not tell the throughput; " HOW_TO_LOG);
    if (rule->kind == RULE_PAUSE && pauses->summary->pauses == 0)
        return budget_refuse(judge->budget, rule->line, error,
                             "the log does not tell the pauses of its collections; " HOW_TO_LOG);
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
