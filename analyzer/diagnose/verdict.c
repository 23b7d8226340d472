#include "analyzer/diagnose/verdict.h"

#include "analyzer/diagnose/culprit.h"
#include "analyzer/heap/names.h"
#include "base/text.h"

#include <math.h>

enum { LEAST_CLIMB_BYTES = 4 << 20, LEAST_OUTSIDE_BYTES = 32 << 20 };

static const char *use_text(const Situation *situation, Arena *arena) {
    ShortText direct = text_bytes((uint64_t)situation_seen(situation, SEEN_DIRECT_USED));
    switch (situation->area) {
    case AREA_DIRECT:
        return arena_format(arena, "%s of direct memory is in use, of at most %s", direct.text,
                            text_bytes((uint64_t)situation_seen(situation, SEEN_DIRECT_LIMIT)).text);
    case AREA_METASPACE:
        return arena_format(arena, "%s classes are loaded", text_count(situation->summary.classes).text);
    case AREA_THREADS:
        return arena_format(arena, "%s threads are alive", text_count(situation->threads).text);
    case AREA_NATIVE: return "the system refused it memory outside the heap";
    default: break;
    }
    const char *use =
        arena_format(arena, "%s%s of heap is in use", text_bytes((uint64_t)situation->strong_bytes).text,
                     situation->are_bytes_partial ? " or more" : "");
    // A least limit that is no more than what is in use says nothing.
    if (situation->heap_limit == 0 ||
        (situation->is_limit_least && situation_fullness(situation) > ROOM_FOR_MORE))
        return use;
    return arena_format(arena, "%s, of at %s %s", use, situation->is_limit_least ? "least" : "most",
                        text_bytes((uint64_t)situation->heap_limit).text);
}

static void note_memory_outside(Verdict *verdict, const Situation *situation, Arena *arena) {
    static const struct {
        ObservationId id;
        const char *what;
    } AREAS[] = {{SEEN_DIRECT_USED, "of direct memory"},
                 {SEEN_MAPPED_USED, "of mapped files"},
                 {SEEN_ZLIB_USED, "(estimated) of zlib's streams"},
                 {SEEN_OTHER_USED, "of other native memory"}};
    for (size_t i = situation->area == AREA_DIRECT; i < COUNT_OF(AREAS); i++) {
        Observation used = situation->seen->of[AREAS[i].id];
        if (used.value < fmax(LEAST_OUTSIDE_BYTES, situation->strong_bytes)) continue;
        verdict->has_more_outside = true;
        verdict_note(verdict, "outside", EVIDENCE_MEASURED,
                     arena_format(arena, "Outside the heap there is %s %s%s%s%s.",
                                  text_bytes((uint64_t)used.value).text, AREAS[i].what,
                                  *used.subject ? ", held mainly by `" : "", name_simple_member(used.subject),
                                  *used.subject ? "`" : ""));
    }
}

static void set_the_scene(Verdict *verdict, const Situation *situation, Arena *arena) {
    const Summary *summary = &situation->summary;
    if (situation->other_run)
        verdict_note(verdict, "other_run", EVIDENCE_MEASURED,
                     arena_format(arena, "The %s is not weighed, as it seems to be of another run: %s.",
                                  situation->other_source, situation->other_run));
    const char *use = use_text(situation, arena);
    if (situation->was_thrown)
        verdict_note(verdict, "ran_out", EVIDENCE_MEASURED,
                     arena_format(arena, "The JVM ran out of %s: %s.", AREA_LABELS[situation->area], use));
    else
        verdict_note(verdict, situation->ran_out ? "full" : "has_room", EVIDENCE_MEASURED,
                     arena_format(arena, "%s%s.", use, situation->ran_out ? ", which leaves no room" : ""));
    if (situation_was_let_go(situation))
        verdict_note(
            verdict, "let_go", EVIDENCE_MEASURED,
            arena_format(
                arena,
                "The %s ends with %s in use, so most of what filled the heap is not in the dump. "
                "Work that failed or ended a moment earlier, such as one large request, may have held it.",
                gc_run_source(situation->run), text_bytes((uint64_t)situation->run->floor.end).text));
    if (summary->bytes[REACH_NONE] > summary_bytes(summary) / 2 && !situation->ran_out)
        verdict_note(
            verdict, "garbage", EVIDENCE_STRUCTURAL,
            arena_format(arena,
                         "Another %s is reached by no GC root in the dump, and so is most likely garbage.",
                         text_bytes(summary->bytes[REACH_NONE]).text));
    note_memory_outside(verdict, situation, arena);
}

static void add_rules(Verdict *verdict, const Facts *facts, Side side, const char *opening, bool *is_said,
                      Arena *arena) {
    for (size_t i = 0; i < RULE_COUNT; i++) {
        const VerdictRule *rule = &RULES[i];
        if (!verdict->weighing.holds[i] || rule->side != side) continue;
        is_said[rule->all[0]] = true;
        ARRAY_PUSH(&verdict->evidence,
                   (Evidence){rule->name, rule_signed_points(rule), rule_kind(rule),
                              arena_format(arena, "%s%s", opening, facts->sentences[rule->all[0]])});
    }
}

static void note_fact(Verdict *verdict, const Facts *facts, FactId id) {
    verdict_note(verdict, FACT_TYPES[id].name, FACT_TYPES[id].kind, facts->sentences[id]);
}

// A fact that has no points of its own may still have set aside a rule that would have changed the outcome.
static void add_exceptions(Verdict *verdict, const Facts *facts, const bool *is_said) {
    for (FactId id = NO_FACT + 1; id < FACT_COUNT; id++) {
        // The scene has said whether memory ran out.
        if (!facts_hold(facts, id) || is_said[id] || id == FACT_RAN_OUT) continue;
        Weighing without = weigh(facts, id);
        // Measured growth is worth knowing even where a bound explains it.
        if (id == FACT_KEEPS_GROWING || id == FACT_WARMS_UP || without.kind != verdict->weighing.kind ||
            without.confidence != verdict->weighing.confidence)
            note_fact(verdict, facts, id);
    }
}

void verdict_add_rules(Verdict *verdict, const Facts *facts, Arena *arena) {
    bool is_said[FACT_COUNT] = {0}, is_leak = verdict->kind == VERDICT_LEAK;
    add_rules(verdict, facts, is_leak ? SIDE_LEAK : SIDE_NEEDED, "", is_said, arena);
    add_rules(verdict, facts, is_leak ? SIDE_NEEDED : SIDE_LEAK,
              verdict->kind == VERDICT_INCONCLUSIVE ? "" : AGAINST, is_said, arena);
    add_exceptions(verdict, facts, is_said);
}

static void add_culprit(Verdict *verdict, const Situation *situation, Arena *arena) {
    Suspect shown = *verdict->culprit->subject.suspect;
    if (situation->area == AREA_HEAP) shown.area = AREA_HEAP;
    if (suspect_seen(&shown, SEEN_REQUEST) == 0)
        verdict_note(verdict, "owner", EVIDENCE_STRUCTURAL,
                     arena_format(arena, "%s.",
                                  suspect_summary(&shown, summary_bytes(&situation->summary),
                                                  situation->summary.is_complete, arena)));
    verdict_add_rules(verdict, &verdict->culprit->facts, arena);
}

static void add_other_suspects(Verdict *verdict, Choice choice, Arena *arena) {
    if (choice.passed_over && verdict->kind != VERDICT_HEALTHY) {
        const Suspect *suspect = choice.passed_over->subject.suspect;
        verdict_note(verdict, "passed_over", FACT_TYPES[choice.why_passed_over].kind,
                     arena_format(arena, "`%s` is larger, at %s, but is not what grew. %s",
                                  suspect_short_owner(suspect), text_bytes(suspect->bytes).text,
                                  choice.passed_over->facts.sentences[choice.why_passed_over]));
    }
    if (!choice.rival || verdict->confidence == CONFIDENCE_LOW) return;
    verdict->confidence--;
    const Suspect *rival = choice.rival->subject.suspect;
    verdict_note(verdict, "rival", EVIDENCE_STRUCTURAL,
                 arena_format(arena, AGAINST "`%s`, with %s, %s.", suspect_short_owner(rival),
                              text_bytes(rival->bytes).text,
                              verdict->weighing.margin > 0 ? "is needed, and may be what did not fit"
                                                           : "may be a leak"));
}

static void lower_confidence(Verdict *verdict, Confidence most, const char *name, const char *why) {
    if (verdict->confidence <= most) return;
    verdict->confidence = most;
    verdict_note(verdict, name, EVIDENCE_STRUCTURAL, why);
}

// The fact shows that the other verdict would look the same.
static void doubt(Verdict *verdict, const Facts *facts, FactId id) {
    if (!facts_hold(facts, id) || verdict->confidence == CONFIDENCE_LOW) return;
    verdict->confidence = CONFIDENCE_LOW;
    note_fact(verdict, facts, id);
}

// Whether nothing speaks for a leak but that a lasting owner is larger than in the baseline.
static bool is_only_growth(const Weighing *weighing) {
    for (size_t i = 0; i < RULE_COUNT; i++) {
        FactId fact = RULES[i].all[0];
        if (weighing->holds[i] && RULES[i].side == SIDE_LEAK && fact != FACT_GREW && fact != FACT_GREW_MUCH &&
            fact != FACT_LASTING && fact != FACT_CAME_WITH_THE_WORK)
            return false;
    }
    return true;
}

// Two dumps show that it has grown, and not that it goes on.
static void doubt_growth(Verdict *verdict, const Subject *subject, Arena *arena) {
    enum { LEAST_FLOORS = 8 };
    const Situation *situation = subject->situation;
    if (situation->ran_out || !subject->has_baseline || !is_only_growth(&verdict->weighing)) return;
    const GcTrend *trend = situation_trend(situation, subject->suspect->area);
    if (subject->before < subject->now / 100)
        lower_confidence(
            verdict, CONFIDENCE_LOW, "new_since_baseline",
            "It was not yet there in the baseline, so it may have been loaded once, on first use.");
    else if (trend && trend->shape != GC_SHAPE_CLIMB && trend->later_measured >= LEAST_FLOORS)
        lower_confidence(verdict, CONFIDENCE_LOW, "no_climb",
                         arena_format(arena, "The %s shows no steady climb, so it may have finished growing.",
                                      gc_run_source(situation->run)));
}

static void limit_confidence(Verdict *verdict, const Situation *situation, Choice choice, Arena *arena) {
    const Suspect *suspect = choice.culprit->subject.suspect;
    const Facts *facts = &choice.culprit->facts;
    if (verdict->kind == VERDICT_HEALTHY)
        lower_confidence(verdict, choice.least_cleared, "not_all_cleared",
                         "There is less to show that the other large owners do not grow.");
    if (!situation->ran_out && !situation->run && !situation->has_baseline &&
        choice.culprit->subject.measured.trend.count < 2 && !facts_hold(facts, FACT_NEVER_KEPT))
        lower_confidence(verdict, CONFIDENCE_MEDIUM, "one_dump",
                         "One dump of a running program measures no growth.");
    if (verdict->kind != VERDICT_HEALTHY && suspect->lifetime == LIFETIME_OTHER &&
        suspect_seen(suspect, SEEN_OWNER_KIND) == 0)
        lower_confidence(verdict, CONFIDENCE_LOW, "no_holder", "The dump does not show what holds it.");
    if (situation_was_let_go(situation)) verdict->confidence = CONFIDENCE_LOW;
    if (verdict->kind == VERDICT_OVERFLOW) {
        doubt(verdict, facts, FACT_MAY_BE_ENDLESS);
        doubt(verdict, facts, FACT_VIRTUAL_THREADS_PILE_UP);
        // The heap had room for as many as the bound allows, so they may have grown since.
        if (suspect_seen(suspect, SEEN_SIZE) >= NEARLY * suspect_seen(suspect, SEEN_OUTER_BOUND))
            doubt(verdict, facts, FACT_BOUND_ON_THEIR_NUMBER);
    }
    if (verdict->kind != VERDICT_LEAK) return;
    const int *weightiest = verdict->weighing.weightiest;
    if (weightiest[SIDE_LEAK] < 3) doubt(verdict, facts, FACT_BOUND_ON_THEIR_NUMBER);
    if (weightiest[SIDE_LEAK] < TELLING_POINTS && facts_hold(facts, FACT_LEVEL_FLOOR))
        lower_confidence(verdict, CONFIDENCE_LOW, "floor_disagrees",
                         arena_format(arena,
                                      AGAINST "the %s shows no climb, so it may have finished growing.",
                                      gc_run_source(situation->run)));
    if (weightiest[SIDE_LEAK] < TELLING_POINTS && weightiest[SIDE_NEEDED] >= 2 &&
        !facts_hold(facts, FACT_GREW))
        lower_confidence(verdict, CONFIDENCE_LOW, "contested",
                         "There is evidence on both sides, and none of it is telling.");
    if (weightiest[SIDE_LEAK] < TELLING_POINTS && facts_hold(facts, FACT_KEEPS_GROWING) &&
        !facts_hold(facts, FACT_GREW) && choice.culprit->subject.measured.trend.seconds < SHORT_SECONDS)
        lower_confidence(verdict, CONFIDENCE_LOW, "measured_briefly",
                         "In so short a time, data that is being loaded grows in the same way.");
    bool is_in_a_library = suspect_seen(suspect, SEEN_IN_LIBRARY) > 0 ||
                           suspect_seen(suspect, SEEN_OWNER_ORIGIN) < ORIGIN_APPLICATION;
    // Two dumps alone cannot tell a leak from a cache that was still filling at the first.
    // Nor does much growth say more, if it is a small part of what the heap gained.
    const Subject *subject = &choice.culprit->subject;
    bool leads_growth =
        facts_hold(facts, FACT_GREW_MUCH) &&
        (suspect->area != AREA_HEAP || subject->now - subject->before >= situation->heap_gain / 3);
    bool grew_once = weightiest[SIDE_LEAK] < TELLING_POINTS && facts_hold(facts, FACT_GREW) &&
                     !leads_growth && !facts_hold(facts, FACT_FLOOR_CLIMBS);
    doubt_growth(verdict, subject, arena);
    if ((weightiest[SIDE_LEAK] < 3 || grew_once) && is_in_a_library)
        lower_confidence(
            verdict, CONFIDENCE_LOW, "in_a_library",
            facts_hold(facts, FACT_KNOWN_UNBOUNDED)
                ? "It would stop growing if the program has only so many to add."
                : "It is the inside of a library, which may have a bound that heapsift does not know.");
}

// With no owner large enough to weigh, only the log can still raise a doubt.
static void decide_without_culprit(Verdict *verdict, const Situation *situation, Arena *arena) {
    const GcTrend *trend = situation_trend(situation, AREA_HEAP);
    // What climbed may have been let go since the log's last collection.
    bool climbs = trend && trend->shape == GC_SHAPE_CLIMB && trend->end - trend->base >= LEAST_CLIMB_BYTES &&
                  situation->strong_bytes >= LEAST_CLIMB_BYTES;
    verdict->kind = situation->ran_out || climbs ? VERDICT_INCONCLUSIVE : VERDICT_HEALTHY;
    verdict->confidence = verdict->kind == VERDICT_HEALTHY ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW;
    verdict_note(verdict, "no_owner", EVIDENCE_STRUCTURAL,
                 climbs ? arena_format(arena, "The %s shows a climb, but no one owner stands out.",
                                       gc_run_source(situation->run))
                        : "No one owner stands out.");
}

// A leak in a short run completes, and a need may lie past the sizes tried, so a sure verdict stands.
static const char *weigh_experiment(Verdict *verdict, const Experiment *experiment, Arena *arena) {
    bool agrees = verdict->kind == experiment->kind;
    if (!agrees && verdict->confidence == CONFIDENCE_HIGH)
        return arena_format(arena, AGAINST "%s", experiment->finding);
    // A table that is rightly kept is still held at the end too, so that alone is no proof of a leak.
    bool is_proof = experiment->kind == VERDICT_OVERFLOW || !experiment->enough;
    verdict->confidence = agrees && is_proof ? CONFIDENCE_HIGH
                          : agrees           ? MAX(verdict->confidence, CONFIDENCE_MEDIUM)
                                             : CONFIDENCE_MEDIUM;
    verdict->kind = experiment->kind;
    return experiment->finding;
}

static void weigh_truncation(Verdict *verdict, const Summary *summary) {
    const int *weightiest = verdict->weighing.weightiest;
    verdict->confidence = CONFIDENCE_LOW;
    // Without the roots, work in progress cannot be told from garbage, so only a telling rule can decide.
    bool is_guess =
        !summary->has_roots && MAX(weightiest[SIDE_LEAK], weightiest[SIDE_NEEDED]) < TELLING_POINTS;
    if (verdict->kind == VERDICT_HEALTHY || is_guess) verdict->kind = VERDICT_INCONCLUSIVE;
    verdict_note(verdict, "truncated", EVIDENCE_STRUCTURAL,
                 "The dump is truncated, so the owner may be in the part that is lost.");
}

Verdict verdict_decide(const Situation *situation, const Candidate *candidates, size_t count,
                       const Experiment *experiment, Arena *arena) {
    // What came at once and went at once was work in progress, and none of the owners that are left.
    bool was_passing = situation_was_let_go(situation) && situation->run->floor.shape == GC_SHAPE_SPIKE;
    Choice choice = was_passing ? (Choice){0} : culprit_choose(situation, candidates, count);
    Verdict verdict = {.culprit = choice.culprit, .area = situation->area};
    set_the_scene(&verdict, situation, arena);
    // What follows the culprit's own evidence is gathered first, since it decides which side that is shown
    // for.
    Verdict rest = verdict;
    rest.evidence = (Verdict){0}.evidence;
    if (choice.culprit) {
        rest.weighing = choice.culprit->weighing;
        rest.kind = rest.weighing.kind;
        rest.confidence = rest.weighing.confidence;
        add_other_suspects(&rest, choice, arena);
        limit_confidence(&rest, situation, choice, arena);
        const Facts *facts = &choice.culprit->facts;
        // So many threads are worth a look, unless something was measured to clear them.
        if (rest.kind == VERDICT_HEALTHY && rest.confidence == CONFIDENCE_LOW &&
            facts_hold(facts, FACT_VIRTUAL_THREADS_PILE_UP)) {
            rest.kind = VERDICT_INCONCLUSIVE;
            note_fact(&rest, facts, FACT_VIRTUAL_THREADS_PILE_UP);
        }
    } else if (was_passing) {
        rest.kind = VERDICT_OVERFLOW;
        rest.confidence = CONFIDENCE_LOW;
    } else {
        decide_without_culprit(&rest, situation, arena);
    }
    if (rest.kind == VERDICT_HEALTHY && rest.has_more_outside && !situation->has_baseline)
        lower_confidence(&rest, CONFIDENCE_LOW, "outside_unmeasured",
                         "One dump cannot show whether the memory outside the heap grows.");
    if (experiment)
        verdict_note(&rest, "experiment", EVIDENCE_MEASURED, weigh_experiment(&rest, experiment, arena));
    if (!situation->summary.is_complete) weigh_truncation(&rest, &situation->summary);
    verdict.weighing = rest.weighing;
    verdict.kind = rest.kind;
    verdict.confidence = rest.confidence;
    if (!situation->ran_out && verdict.kind != VERDICT_HEALTHY)
        verdict.area = choice.culprit ? choice.culprit->subject.suspect->area : AREA_HEAP;
    if (choice.culprit) add_culprit(&verdict, situation, arena);
    for (size_t i = 0; i < rest.evidence.count; i++) ARRAY_PUSH(&verdict.evidence, rest.evidence.items[i]);
    free(rest.evidence.items);
    return verdict;
}

void verdict_destroy(Verdict *verdict) {
    free(verdict->evidence.items);
    free(verdict->advice.items);
}
