#include "analyzer/diagnose/dump_and_series.h"

#include "analyzer/diagnose/gather.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

static const double MOST_EXPLAINED = 0.7;

// A suspect above the holding stands for it only if that is much of it.
static bool stands_for(const Findings *findings, const Suspect *suspect, uint32_t holding) {
    if (suspect->area != AREA_HEAP && suspect_seen(suspect, SEEN_WHOLE) == 0) return false;
    uint64_t bytes = findings->holdings.items[holding].total[MEASURE_BYTES];
    return findings_are_nested(findings, suspect->holding, holding) && bytes >= suspect->bytes / 4 &&
           suspect->bytes >= bytes / 2;
}

SeriesMatch series_match(Query *query, Findings *findings, const SeriesDiagnosis *series) {
    SeriesMatch match = {.series = series};
    if (!series) return match;
    const Measured *heap = &series->areas[AREA_HEAP].subject.measured;
    match.is_foreign = class_growth_is_foreign(query->heap, &series->trends);
    if (match.is_foreign || heap->trend.kind != SOURCE_HISTOGRAM || heap->trend.shape < TREND_SLOWING)
        return match;
    match.grown = class_growth_match(findings, &series->trends, heap);
    for (const GrownHolding *grown = match.grown.items; grown < match.grown.items + match.grown.count;
         grown++) {
        bool is_known = false;
        for (size_t i = 0; i < findings->suspects.count; i++)
            is_known |= stands_for(findings, &findings->suspects.items[i], grown->holding);
        if (is_known || !grown->is_certain) continue;
        Suspect suspect = gather_suspect_at(query, findings, grown->holding);
        ARRAY_PUSH(&findings->suspects, suspect);
    }
    return match;
}

static Measured of_heap_suspect(const SeriesMatch *match, const Findings *findings, const Suspect *suspect) {
    Measured heap = match->series->areas[AREA_HEAP].subject.measured;
    if (match->is_foreign) return (Measured){0};
    bool holds_growth = false;
    for (const GrownHolding *grown = match->grown.items; grown < match->grown.items + match->grown.count;
         grown++) {
        if (grown->is_certain && stands_for(findings, suspect, grown->holding)) return grown->measured;
        holds_growth |= findings_are_nested(findings, suspect->holding, grown->holding);
    }
    // What is level as a whole is so in each part, unless the dump has more than was measured.
    double dumped = (double)findings->holdings.items->total[MEASURE_BYTES];
    if (heap.trend.shape == TREND_LEVEL || heap.trend.shape == TREND_SETTLED)
        return dumped - heap.trend.last > (double)suspect->bytes / 4 ? (Measured){0} : heap;
    if (holds_growth || match->grown.explained < MOST_EXPLAINED ||
        (1 - match->grown.explained) * heap.gained_bytes > (double)suspect->bytes / 10)
        return (Measured){0};
    heap.trend.shape = TREND_LEVEL;
    heap.trend.first = heap.trend.last = (double)suspect->bytes;
    heap.gained_bytes = 0;
    heap.what = NULL;
    return heap;
}

static Measured with_bound(Measured measured, const Findings *findings, const Suspect *suspect) {
    double bound = suspect_seen(suspect, SEEN_KNOWN_BOUND), size = suspect_seen(suspect, SEEN_SIZE);
    if (bound == 0 && suspect_seen(suspect, SEEN_EVICTS) > 0) bound = suspect_seen(suspect, SEEN_BOUND);
    if (measured.trend.shape != TREND_CLIMB || size == 0 || bound <= size) return measured;
    measured.bytes_at_bound = (double)suspect->bytes * bound / size;
    double rest = (double)findings->holdings.items->total[MEASURE_BYTES] - (double)suspect->bytes;
    if (rest + measured.bytes_at_bound < measured.trend.limit) measured.trend.time_left = NAN;
    return measured;
}

Measured series_match_suspect(const SeriesMatch *match, const Findings *findings, const Suspect *suspect) {
    if (!match->series) return (Measured){0};
    if (suspect->area == AREA_HEAP)
        return with_bound(of_heap_suspect(match, findings, suspect), findings, suspect);
    Measured area = match->series->areas[suspect->area].subject.measured;
    const Trend *trend = &area.trend;
    // A level that rises speaks for the suspect that holds most of its area, if that is enough to be the
    // rise.
    double amount = suspect_seen(suspect, SEEN_AMOUNT), rise = trend->late_gain;
    if (suspect->area == AREA_METASPACE && !area.is_count)
        rise = match->series->trends.levels[LEVEL_CLASSES].late_gain;
    for (size_t i = 0; i < findings->suspects.count && trend->shape > TREND_SETTLED; i++) {
        const Suspect *other = &findings->suspects.items[i];
        if (amount < rise / 2 || (other->area == suspect->area && suspect_seen(other, SEEN_AMOUNT) > amount))
            return (Measured){0};
    }
    // The unexplained memory is a difference of large figures, in which much could hide.
    return suspect->area == AREA_NATIVE && trend->shape <= TREND_SETTLED ? (Measured){0} : area;
}

static bool is_accounted_for(Area area, const Candidate *candidates, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Area own = candidates[i].subject.suspect->area;
        // Without Native Memory Tracking, direct buffers are among what is unexplained.
        if ((own == area || (area == AREA_NATIVE && own == AREA_DIRECT)) &&
            candidates[i].subject.measured.trend.shape > TREND_SETTLED)
            return true;
    }
    return false;
}

static bool is_surely_needed(const Verdict *verdict) {
    for (size_t i = 0; i < RULE_COUNT; i++)
        if (verdict->weighing.holds[i] && RULES[i].side == SIDE_NEEDED &&
            rule_kind(&RULES[i]) != EVIDENCE_GUESSED && RULES[i].points > 2)
            return true;
    return false;
}

bool series_match_amend(const SeriesMatch *match, Verdict *verdict, const Situation *situation,
                        const Candidate *candidates, size_t count) {
    if (!match->series) return false;
    const Verdict *own = &match->series->verdict;
    if (match->is_foreign)
        verdict_note(verdict, "other_run", EVIDENCE_MEASURED,
                     "The histograms are not weighed, as they have classes that the dump's program has not.");
    // A guess at a bound, or a warm-up, keeps measured growth from being called a leak, but does not clear
    // it.
    const Facts *facts = verdict->culprit ? &verdict->culprit->facts : NULL;
    if (verdict->kind == VERDICT_HEALTHY && facts && facts_hold(facts, FACT_KEEPS_GROWING) &&
        !is_surely_needed(verdict)) {
        verdict->kind = VERDICT_INCONCLUSIVE;
        verdict->confidence = CONFIDENCE_LOW;
        verdict->area = verdict->culprit->subject.suspect->area;
        for (size_t i = 0; i < verdict->evidence.count; i++)
            if (text_starts_with(verdict->evidence.items[i].text, AGAINST))
                verdict->evidence.items[i].text += strlen(AGAINST);
    }
    bool heap_rises =
        !match->is_foreign && match->series->areas[AREA_HEAP].subject.measured.trend.shape > TREND_SETTLED;
    if (verdict->kind == VERDICT_HEALTHY && heap_rises && match->grown.explained < MOST_EXPLAINED)
        verdict->confidence = CONFIDENCE_LOW;
    bool heap_climbs = facts_hold(&match->series->areas[AREA_HEAP].facts, FACT_KEEPS_GROWING);
    Area area = own->area == AREA_NONE && heap_climbs ? AREA_HEAP : own->area;
    // A bound is no comfort if the heap is full before it is reached.
    const Measured *measured = facts ? &verdict->culprit->subject.measured : NULL;
    if (verdict->kind == VERDICT_HEALTHY && measured && measured->bytes_at_bound > 0 &&
        measured->trend.time_left > 0) {
        verdict->kind = VERDICT_OVERFLOW;
        verdict->confidence = MIN(verdict->confidence, CONFIDENCE_MEDIUM);
        verdict->area = AREA_HEAP;
    }
    bool is_unexplained = (area == AREA_HEAP ? heap_climbs && !match->is_foreign
                                             : own->kind == VERDICT_LEAK || area == AREA_NATIVE) &&
                          !is_accounted_for(area, candidates, count);
    if (is_unexplained && !situation->ran_out && verdict->kind == VERDICT_HEALTHY) {
        verdict->evidence.count = 0;
        for (size_t i = 0; i < own->evidence.count; i++)
            ARRAY_PUSH(&verdict->evidence, own->evidence.items[i]);
        verdict_note(verdict, "no_owner", EVIDENCE_MEASURED, "No owner in the dump accounts for that.");
        bool is_native = own->area == AREA_NATIVE;
        verdict->kind = is_native || own->area == AREA_DIRECT ? own->kind : VERDICT_INCONCLUSIVE;
        verdict->confidence = is_native ? own->confidence : CONFIDENCE_LOW;
        verdict->area = area;
        verdict->culprit = NULL;
        for (size_t i = 0; i < own->advice.count && is_native; i++)
            ARRAY_PUSH(&verdict->advice, own->advice.items[i]);
        return is_native;
    }
    for (size_t i = 0; i < own->evidence.count; i++) {
        Evidence item = own->evidence.items[i];
        bool is_scene = strcmp(item.rule, "crash") == 0 || strcmp(item.rule, "killed") == 0;
        bool is_said = verdict->culprit && verdict->culprit->subject.suspect->area == area &&
                       facts_hold(&verdict->culprit->facts, FACT_KEEPS_GROWING);
        bool is_doubt =
            heap_rises &&
            !(verdict->culprit && verdict->culprit->subject.measured.trend.shape > TREND_SETTLED) &&
            text_has_word("warms_up slows_down rose", item.rule);
        if (is_scene || is_doubt ||
            (strcmp(item.rule, "keeps_growing") == 0 && !is_said && !match->is_foreign))
            verdict_note(verdict, is_scene ? item.rule : "other_area", EVIDENCE_MEASURED, item.text);
    }
    return false;
}
