#include "analyzer/diagnose/diagnosis.h"

#include "analyzer/diagnose/advice.h"
#include "analyzer/diagnose/assess.h"
#include "analyzer/diagnose/derive.h"
#include "analyzer/diagnose/dump_and_series.h"
#include "analyzer/diagnose/gather.h"
#include "analyzer/diagnose/lasting_classes.h"
#include "analyzer/diagnose/request.h"
#include "analyzer/diagnose/sampled_sites.h"
#include "analyzer/diagnose/shapes.h"
#include "analyzer/heap/names.h"
#include "analyzer/ownership/chain.h"

#include <string.h>

// The cause may be too small to be a suspect by its size.
static void add_grown_owners(Query *query, Findings *findings, const Growth *growth) {
    enum { MOST_ADDED = 5, LEAST_GROWTH = 256 << 10 };
    for (size_t i = 0; i < MIN(growth->owners.count, MOST_ADDED); i++) {
        const OwnerGrowth *grown = &growth->owners.items[i];
        bool is_known = grown->holding == 0 || change_delta(grown->bytes) < LEAST_GROWTH;
        for (size_t k = 0; k < findings->suspects.count; k++) {
            const Suspect *suspect = &findings->suspects.items[k];
            bool is_whole = suspect_seen(suspect, SEEN_WHOLE) > 0 && suspect->holding > 0;
            is_known |= (suspect->area == AREA_HEAP && suspect->holding == grown->holding) ||
                        (is_whole && findings_is_under(findings, grown->holding, suspect->holding));
            // A library may have several collections under one field of the application.
            is_known |=
                suspect->area == AREA_HEAP && strcmp(suspect->owner, grown->owner) == 0 &&
                (findings_are_nested(findings, grown->holding, suspect->holding) ||
                 strcmp(suspect->class_name, findings->holdings.items[grown->holding].class_name) == 0);
        }
        if (is_known) continue;
        Suspect suspect = gather_suspect_at(query, findings, grown->holding);
        ARRAY_PUSH(&findings->suspects, suspect);
    }
}

static bool lies_below(const Findings *findings, const Suspect *suspect, const Suspect *above) {
    return suspect->area == above->area && suspect->holding > above->holding &&
           findings_is_under(findings, suspect->holding, above->holding);
}

// A class or object that only leads to other suspects has not grown by what they have.
static void leave_out_suspects_below(const Diagnosis *diagnosis, Subject *subject) {
    const Findings *findings = &diagnosis->findings;
    const Suspect *suspect = subject->suspect, *first = findings->suspects.items,
                  *end = first + findings->suspects.count;
    if (suspect_seen(suspect, SEEN_REMAINDER) == 0 && suspect_members(suspect) > 1) return;
    for (const Suspect *below = first; below < end; below++) {
        bool is_next = lies_below(findings, below, suspect);
        for (const Suspect *between = first; is_next && between < end; between++)
            is_next = !(lies_below(findings, between, suspect) && lies_below(findings, below, between));
        if (!is_next) continue;
        const Growth *growth = &diagnosis->growth;
        subject->before -= MIN((double)growth->totals_before[below->holding][MEASURE_BYTES], subject->before);
        subject->now -=
            MIN((double)growth->holdings.items[below->holding].total[MEASURE_BYTES], subject->now);
    }
}

static Subject make_subject(Diagnosis *diagnosis, const Suspect *suspect) {
    const Growth *growth = &diagnosis->growth;
    Subject subject = {
        .situation = &diagnosis->situation, .suspect = suspect, .arena = &diagnosis->findings.arena};
    // A baseline does not keep native memory.
    if (!diagnosis->situation.has_baseline || suspect->area == AREA_NATIVE) return subject;
    if (suspect->area == AREA_THREADS) {
        subject.has_baseline = true;
        subject.before = (double)growth->threads.before;
        subject.now = (double)growth->threads.after;
    } else if (suspect->holding > 0 && suspect->holding < growth->holdings.count) {
        subject.has_baseline = true;
        subject.before = (double)growth->totals_before[suspect->holding][AREA_MEASURES[suspect->area]];
        subject.now = (double)growth->holdings.items[suspect->holding].total[AREA_MEASURES[suspect->area]];
        if (suspect->area == AREA_HEAP) leave_out_suspects_below(diagnosis, &subject);
    }
    return subject;
}

// "`A.x`, `B.y` and `C.z`", or NULL.
static const char *name_other_holders(Query *query, const Suspect *suspect, Arena *arena) {
    const char *names = NULL;
    for (unsigned i = 0; i < suspect->other_holder_count; i++) {
        Chain chain = chain_by_reference(query, suspect->other_holders[i].source,
                                         suspect->other_holders[i].target, false, arena);
        if (chain.owner < 0) continue;
        const char *name = name_simple_member(chain.steps[chain.owner].link.name);
        // A library's second index on the same objects goes with its first, and so does the JDK's.
        Origin origin = heap_origin(query->heap, chain.steps[chain.owner].link.name);
        if ((origin == ORIGIN_LIBRARY ||
             (origin == ORIGIN_PLATFORM && heap_origin(query->heap, suspect->owner) == origin)) &&
            suspect_seen(suspect, SEEN_LOADERS) == 0 && suspect_seen(suspect, SEEN_NEVER_KEPT) == 0)
            continue;
        names = names ? arena_format(arena, "%s%s`%s`", names,
                                     i + 1 < suspect->other_holder_count ? ", " : " and ", name)
                      : arena_format(arena, "`%s`", name);
    }
    return names;
}

// A request that is not the culprit is no suspect either.
static void put_culprit_first(Diagnosis *diagnosis) {
    Candidate *candidates = diagnosis->candidates;
    if (diagnosis->verdict.culprit) {
        Candidate culprit = *diagnosis->verdict.culprit;
        memmove(candidates + 1, candidates,
                (size_t)(diagnosis->verdict.culprit - candidates) * sizeof culprit);
        candidates[0] = culprit;
        diagnosis->verdict.culprit = candidates;
    }
    size_t count = diagnosis->candidate_count;
    if (count > 0 && diagnosis->verdict.culprit != &candidates[count - 1] &&
        suspect_seen(candidates[count - 1].subject.suspect, SEEN_REQUEST) > 0)
        diagnosis->candidate_count--;
}

Diagnosis *diagnosis_make(Query *query, DiagnosisInputs inputs) {
    Diagnosis *diagnosis = memory_new(1, sizeof *diagnosis);
    Findings *findings = &diagnosis->findings;
    Situation *situation = &diagnosis->situation;
    *findings = gather_findings(query);
    *situation = assess_situation(query->heap, findings, inputs.log);
    if ((situation->has_baseline = inputs.baseline)) {
        diagnosis->growth = growth_measure(query, inputs.baseline);
        situation->heap_gain = (double)change_delta(diagnosis->growth.bytes);
        add_grown_owners(query, findings, &diagnosis->growth);
    }
    SeriesMatch match = series_match(query, findings, inputs.series);
    diagnosis->has_foreign_histograms = match.is_foreign;
    situation->has_series = inputs.series && !match.is_foreign &&
                            inputs.series->areas[AREA_HEAP].subject.measured.trend.shape != TREND_UNKNOWN;
    lasting_classes_add(query->heap, situation, findings);
    request_add(query->heap, situation, findings);
    if (inputs.series) sampled_sites_add(query, inputs.series->measurements, findings);
    diagnosis->candidate_count = findings->suspects.count;
    diagnosis->candidates = arena_new(&findings->arena, diagnosis->candidate_count, sizeof(Candidate));
    for (size_t i = 0; i < diagnosis->candidate_count; i++) {
        Subject subject = make_subject(diagnosis, &findings->suspects.items[i]);
        subject.measured = series_match_suspect(&match, findings, subject.suspect);
        diagnosis->candidates[i] = candidate_of(subject, facts_derive(&subject));
    }
    diagnosis->verdict = verdict_decide(situation, diagnosis->candidates, diagnosis->candidate_count,
                                        inputs.experiment, &findings->arena);
    bool is_advised = series_match_amend(&match, &diagnosis->verdict, situation, diagnosis->candidates,
                                         diagnosis->candidate_count);
    put_culprit_first(diagnosis);
    const Suspect *culprit = diagnosis_culprit(diagnosis);
    if (!is_advised)
        advice_add(&diagnosis->verdict, situation,
                   (AdviceInputs){inputs.dump_name, inputs.experiment,
                                  culprit ? name_other_holders(query, culprit, &findings->arena) : NULL},
                   &findings->arena);
    diagnosis->memory = memory_areas_list(situation, findings);
    if (inputs.series) memory_areas_add_measured(&diagnosis->memory, &inputs.series->trends.account);
    return diagnosis;
}

void diagnosis_destroy(Diagnosis *diagnosis) {
    verdict_destroy(&diagnosis->verdict);
    growth_destroy(&diagnosis->growth);
    findings_destroy(&diagnosis->findings);
    free(diagnosis);
}
