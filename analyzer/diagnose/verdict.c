#include "analyzer/diagnose/verdict.h"

#include "analyzer/diagnose/advice.h"
#include "analyzer/diagnose/other_run.h"
#include "analyzer/diagnose/piles.h"
#include "analyzer/diagnose/probes.h"
#include "analyzer/diagnose/request.h"
#include "analyzer/heap/names.h"
#include "analyzer/heap/threads.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

const char *const VERDICT_KIND_NAMES[VERDICT_KIND_COUNT] = {"leak", "overflow", "healthy", "inconclusive"};
const char *const CONFIDENCE_NAMES[CONFIDENCE_COUNT] = {"low", "medium", "high"};

enum {
    HIGH_MARGIN = 6,
    TELLING_POINTS = 4, // high confidence needs one rule of this weight, not only many small hints
    MEDIUM_MARGIN = 3,
    // Where nothing ran out, a large lasting owner is normal, and a leak needs more to show for it.
    QUIET_LEAK_MARGIN = 3,
    LEAST_BYTES = 1 << 20,
    LEAST_GROWTH = 256 << 10,
};
static const double LEAST_SHARE = 0.05;

typedef struct {
    Trial trial;
    const char *texts[MOST_RULES];
    int points[2], weightiest[2]; // by side
    int history_margin;           // the part of the margin that the objects' history gives
    double priority;
} Hearing;

static int margin_of(const Hearing *hearing) {
    return hearing->points[SIDE_LEAK] - hearing->points[SIDE_NEEDED];
}

static double growth_of(const Trial *trial) {
    return trial->now - trial->before;
}

// How much of what ran out, or of what grew, is this suspect's doing.
static double share_of(const Trial *trial) {
    const Situation *situation = trial->situation;
    const Suspect *suspect = trial->suspect;
    double amount = suspect_fact(suspect, FACT_AMOUNT), bytes = (double)suspect_firm_bytes(suspect);
    if (suspect->area == AREA_METASPACE)
        return amount / fmax(situation->facts->of[FACT_UNLOADABLE_CLASSES].value, 1);
    if (suspect->area == AREA_DIRECT) return amount / fmax(situation->facts->of[FACT_DIRECT_USED].value, 1);
    if (suspect->area == AREA_THREADS) return amount / (double)MAX(threads_list(situation->heap)->count, 1);
    if (suspect_fact(suspect, FACT_REQUEST) > 0) return 1 - situation_fullness(situation);
    if (!situation->ran_out) bytes = (double)suspect->retained;
    // Against a baseline growth is what counts, and size only breaks a tie.
    if (trial->has_baseline) bytes = fmax(growth_of(trial), 0) + bytes / 100;
    return bytes / (situation->ran_out ? fmax(situation->firm_bytes, situation->heap_limit)
                                       : (double)summary_bytes(&situation->heap->summary) + 1);
}

static bool is_candidate(const Trial *trial) {
    if (trial->suspect->area != trial->situation->area) return false;
    if (trial->suspect->area != AREA_HEAP || suspect_fact(trial->suspect, FACT_REQUEST) > 0)
        return share_of(trial) >= LEAST_SHARE;
    if (trial->has_baseline && growth_of(trial) >= LEAST_GROWTH) return true;
    double bytes = (double)trial->suspect->retained;
    return bytes >= LEAST_BYTES &&
           bytes >= LEAST_SHARE * (double)summary_bytes(&trial->situation->heap->summary);
}

// It fits in what the log or the baseline shows was there before the trouble began, or is as large as it may
// get.
static bool is_bystander(const Trial *trial) {
    const GcTrend *trend = trial->suspect->area == AREA_HEAP ? situation_trend(trial->situation) : NULL;
    double bytes = (double)suspect_firm_bytes(trial->suspect);
    if (suspect_fact(trial->suspect, FACT_REQUEST) > 0) return false;
    if (trial->has_baseline) return growth_of(trial) < trial->now / 50;
    if (trial_is_settled(trial)) return true;
    if (!trend || trend->shape == GC_SHAPE_UNKNOWN) return false;
    if (trend->shape == GC_SHAPE_PLATEAU)
        return trial->situation->ran_out && situation_fullness(trial->situation) < ROOM_FOR_MORE;
    return bytes <= 1.1 * (double)trend->base && bytes > 1.3 * (double)(trend->end - trend->base);
}

static Hearing hear(Trial trial) {
    Hearing hearing = {.trial = trial};
    int own_points[2] = {0};
    for (size_t i = 0; i < RULE_COUNT; i++) {
        if (!(hearing.texts[i] = RULES[i].observe(&trial))) continue;
        hearing.points[RULES[i].side] += RULES[i].points;
        if (RULES[i].is_from_history)
            hearing.history_margin += RULES[i].side == SIDE_LEAK ? RULES[i].points : -RULES[i].points;
        hearing.weightiest[RULES[i].side] = MAX(hearing.weightiest[RULES[i].side], RULES[i].points);
        own_points[RULES[i].side] += RULES[i].is_from_log || RULES[i].is_from_history ? 0 : RULES[i].points;
    }
    // A smaller owner with telling evidence goes before a larger one that is merely large.
    int strength = trial.situation->ran_out ? MAX(own_points[SIDE_LEAK], own_points[SIDE_NEEDED])
                                            : MAX(own_points[SIDE_LEAK] - own_points[SIDE_NEEDED], 0);
    // What has lost its holder to a cut can show no such evidence, so mere hints must not put others before
    // it.
    if (!trial.situation->heap->summary.is_complete && strength < TELLING_POINTS) strength = 0;
    hearing.priority = share_of(&trial) * (is_bystander(&trial) ? 0.1 : (1 + strength) * (1 + strength));
    return hearing;
}

static void note(Verdict *verdict, const char *rule, const char *text) {
    ARRAY_PUSH(&verdict->evidence, (Evidence){rule, 0, text});
}

static void set_the_scene(Verdict *verdict, const Situation *situation, Arena *arena) {
    const Summary *summary = &situation->heap->summary;
    const Fact *facts = situation->facts->of;
    const char *use =
        arena_format(arena, "%s%s of heap is in use", text_bytes((uint64_t)situation->firm_bytes).text,
                     situation->are_bytes_partial ? " or more" : "");
    if (situation->heap_limit > 0)
        use = arena_format(arena, "%s, of at %s %s", use, situation->is_limit_least ? "least" : "most",
                           text_bytes((uint64_t)situation->heap_limit).text);
    if (situation->area == AREA_DIRECT)
        use = arena_format(arena, "%s of direct memory is in use, of at most %s",
                           text_bytes((uint64_t)facts[FACT_DIRECT_USED].value).text,
                           text_bytes((uint64_t)facts[FACT_DIRECT_LIMIT].value).text);
    if (situation->area == AREA_METASPACE)
        use = arena_format(arena, "%s classes are loaded", text_count(summary->classes).text);
    if (situation->area == AREA_THREADS)
        use = arena_format(arena, "%s threads are alive",
                           text_count(threads_list(situation->heap)->count).text);
    if (situation->was_thrown)
        note(verdict, "ran_out",
             arena_format(arena, "The JVM ran out of %s: %s.", AREA_LABELS[situation->area], use));
    else
        note(verdict, situation->ran_out ? "full" : "has_room",
             arena_format(arena, "%s%s.", use, situation->ran_out ? ", which leaves no room" : ""));
    if (summary->bytes[REACH_NONE] > summary_bytes(summary) / 2 && !situation->ran_out)
        note(verdict, "garbage",
             arena_format(arena, "Another %s is garbage that the next collection frees.",
                          text_bytes(summary->bytes[REACH_NONE]).text));
}

static void add_evidence(Verdict *verdict, const Hearing *hearing) {
    const Trial *trial = &hearing->trial;
    if (suspect_fact(trial->suspect, FACT_REQUEST) == 0)
        note(verdict, "owner",
             arena_format(trial->arena, "%s.",
                          suspect_summary(trial->situation->heap, trial->suspect, trial->arena)));
    Side first = verdict->kind == VERDICT_LEAK ? SIDE_LEAK : SIDE_NEEDED;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < RULE_COUNT; i++) {
            if (!hearing->texts[i] || (RULES[i].side == first) == pass) continue;
            const char *text = hearing->texts[i];
            if (pass == 1 && verdict->kind != VERDICT_INCONCLUSIVE)
                text = arena_format(trial->arena, "Against this: %s", text);
            ARRAY_PUSH(&verdict->evidence,
                       (Evidence){RULES[i].name,
                                  RULES[i].side == SIDE_LEAK ? RULES[i].points : -RULES[i].points, text});
        }
    }
}

static void decide(Verdict *verdict, const Situation *situation, const Hearing *culprit,
                   const Hearing *rival) {
    int margin = margin_of(culprit), strength = abs(margin);
    if (situation->ran_out)
        verdict->kind = margin > 0 ? VERDICT_LEAK : margin < 0 ? VERDICT_OVERFLOW : VERDICT_INCONCLUSIVE;
    else
        verdict->kind = margin >= QUIET_LEAK_MARGIN       ? VERDICT_LEAK
                        : margin == QUIET_LEAK_MARGIN - 1 ? VERDICT_INCONCLUSIVE
                                                          : VERDICT_HEALTHY;
    if (!situation->ran_out) strength = verdict->kind == VERDICT_HEALTHY ? -margin : margin - 1;
    strength -= MAX(margin > 0 ? culprit->history_margin : -culprit->history_margin, 0);
    bool is_telling = culprit->weightiest[margin > 0 ? SIDE_LEAK : SIDE_NEEDED] >= TELLING_POINTS;
    verdict->confidence = strength >= HIGH_MARGIN && is_telling ? CONFIDENCE_HIGH
                          : strength >= MEDIUM_MARGIN           ? CONFIDENCE_MEDIUM
                                                                : CONFIDENCE_LOW;
    bool is_disputed = rival->trial.suspect && rival->priority > culprit->priority / 4 &&
                       (margin_of(rival) > rival->history_margin) != (margin > 0);
    if (is_disputed && verdict->confidence > CONFIDENCE_LOW) verdict->confidence--;
    // One dump of a program that still runs shows no growth.
    if (!situation->ran_out && !situation->run && !culprit->trial.has_baseline)
        verdict->confidence = MIN(verdict->confidence, CONFIDENCE_MEDIUM);
}

// With no owner worth a hearing, only the log can still raise a doubt.
static void decide_without_culprit(Verdict *verdict, const Situation *situation) {
    const GcTrend *trend = situation_trend(situation);
    bool climbs = trend && trend->shape == GC_SHAPE_CLIMB && trend->end - trend->base >= LEAST_BYTES * 4;
    // What climbed may have been let go since the log's last collection.
    climbs &= situation->area != AREA_HEAP || situation->firm_bytes >= LEAST_BYTES * 4;
    verdict->kind = situation->ran_out || climbs ? VERDICT_INCONCLUSIVE : VERDICT_HEALTHY;
    verdict->confidence = verdict->kind == VERDICT_HEALTHY ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW;
    note(verdict, "no_owner",
         climbs ? "The GC log shows a climb, but no one owner stands out." : "No one owner stands out.");
}

// A leak in a short run completes, and a need may lie past the sizes tried, so a sure verdict stands.
static void weigh_experiment(Verdict *verdict, const Experiment *experiment, Arena *arena) {
    bool agrees = verdict->kind == experiment->kind;
    if (!agrees && verdict->confidence == CONFIDENCE_HIGH) {
        note(verdict, "experiment", arena_format(arena, "Against this: %s", experiment->finding));
        return;
    }
    verdict->confidence = agrees ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    verdict->kind = experiment->kind;
    note(verdict, "experiment", experiment->finding);
}

static void weigh_truncation(Verdict *verdict, const Summary *summary, const Hearing *culprit) {
    verdict->confidence = CONFIDENCE_LOW;
    // Without the roots, work in progress cannot be told from garbage, so only a telling rule can decide.
    bool is_guess = !summary->has_roots &&
                    MAX(culprit->weightiest[SIDE_LEAK], culprit->weightiest[SIDE_NEEDED]) < TELLING_POINTS;
    if (verdict->kind == VERDICT_HEALTHY || is_guess) verdict->kind = VERDICT_INCONCLUSIVE;
    note(verdict, "truncated", "The dump is truncated, so the owner may be in the part that is lost.");
}

// Where a library or the JDK holds the same objects as the application, the application's field is the one to
// clear.
static const Suspect *find_co_owner(const Heap *heap, const Findings *findings, const Suspect *suspect) {
    Fact shared = suspect->facts.of[FACT_SHARED];
    for (size_t i = 0;
         shared.value > 0 && heap_origin(heap, shared.subject) > heap_origin(heap, suspect->owner) &&
         i < findings->suspects.count;
         i++)
        if (strcmp(findings->suspects.items[i].owner, shared.subject) == 0)
            return &findings->suspects.items[i];
    return NULL;
}

static void move_to_front(Findings *findings, const Suspect *suspect) {
    Suspect moved = *suspect;
    memmove(findings->suspects.items + 1, findings->suspects.items,
            (size_t)(suspect - findings->suspects.items) * sizeof moved);
    findings->suspects.items[0] = moved;
}

// The cause may be too small to be a suspect by its size.
static void add_grown_owners(Heap *heap, Findings *findings, const Growth *growth) {
    enum { MOST_ADDED = 5 };
    for (size_t i = 0; i < MIN(growth->owners.count, MOST_ADDED) &&
                       change_delta(growth->owners.items[i].bytes) >= LEAST_GROWTH;
         i++) {
        const OwnerGrowth *grown = &growth->owners.items[i];
        bool is_known = grown->holding == 0;
        for (size_t k = 0; k < findings->suspects.count; k++)
            is_known |= strcmp(findings->suspects.items[k].owner, grown->owner) == 0;
        if (is_known) continue;
        Suspect suspect = piles_suspect_at(heap, &growth->holdings, grown->holding, &findings->arena);
        probes_examine(heap, &suspect, &findings->arena);
        ARRAY_PUSH(&findings->suspects, suspect);
    }
}

static Trial prepare_trial(const Situation *situation, const Suspect *suspect, const Growth *growth,
                           Arena *arena) {
    Trial trial = {.situation = situation, .suspect = suspect, .arena = arena};
    trial.has_baseline = growth && suspect->holding > 0 && suspect->holding < growth->holdings.count &&
                         suspect->area != AREA_THREADS;
    if (!trial.has_baseline) return trial;
    trial.before = (double)growth->totals_before[suspect->holding][AREA_MEASURES[suspect->area]];
    trial.now = (double)growth->holdings.items[suspect->holding].total[AREA_MEASURES[suspect->area]];
    return trial;
}

Verdict verdict_reach(Heap *heap, Findings *findings, Testimony testimony) {
    DumpedRun dumped = other_run_figures(heap, findings->facts.of[FACT_HEAP_LIMIT].value);
    const char *other_run = testimony.log ? other_run_sign(testimony.log, dumped, &findings->arena) : NULL;
    if (other_run) testimony.log = NULL;
    Situation situation = situation_assess(heap, findings, testimony.log ? &testimony.log->run : NULL);
    if (testimony.growth) add_grown_owners(heap, findings, testimony.growth);
    size_t stored_count = findings->suspects.count;
    request_add(&situation, findings);
    Hearing culprit = {0}, rival = {0};
    for (size_t i = 0; i < findings->suspects.count; i++) {
        Trial trial =
            prepare_trial(&situation, &findings->suspects.items[i], testimony.growth, &findings->arena);
        Hearing hearing = is_candidate(&trial) ? hear(trial) : (Hearing){0};
        if (hearing.priority > rival.priority) rival = hearing;
        if (hearing.priority <= culprit.priority) continue;
        rival = culprit;
        culprit = hearing;
    }

    const Suspect *co_owner =
        culprit.trial.suspect ? find_co_owner(heap, findings, culprit.trial.suspect) : NULL;
    if (co_owner) culprit = hear(prepare_trial(&situation, co_owner, testimony.growth, &findings->arena));

    Verdict verdict = {.area = situation.area, .has_culprit = culprit.trial.suspect};
    if (other_run)
        note(&verdict, "other_run",
             arena_format(&findings->arena,
                          "The GC log is not weighed, as it seems to be of another run: %s.", other_run));
    set_the_scene(&verdict, &situation, &findings->arena);
    if (verdict.has_culprit)
        decide(&verdict, &situation, &culprit, &rival);
    else
        decide_without_culprit(&verdict, &situation);
    if (testimony.experiment) weigh_experiment(&verdict, testimony.experiment, &findings->arena);
    if (!heap->summary.is_complete) weigh_truncation(&verdict, &heap->summary, &culprit);
    if (verdict.kind == VERDICT_HEALTHY) verdict.area = AREA_NONE;
    if (verdict.has_culprit) add_evidence(&verdict, &culprit);
    advice_add(&verdict, &situation, verdict.has_culprit ? &culprit.trial : NULL, culprit.texts, testimony,
               &findings->arena);
    if (verdict.has_culprit) move_to_front(findings, culprit.trial.suspect);
    // A request that was not the culprit is no suspect either.
    if (findings->suspects.count > stored_count &&
        suspect_fact(&findings->suspects.items[0], FACT_REQUEST) == 0)
        findings->suspects.count--;
    return verdict;
}

void verdict_destroy(Verdict *verdict) {
    free(verdict->evidence.items);
    free(verdict->advice.items);
}
