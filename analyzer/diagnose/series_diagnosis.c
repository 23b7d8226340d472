#include "analyzer/diagnose/series_diagnosis.h"

#include "analyzer/diagnose/derive.h"
#include "analyzer/diagnose/series_advice.h"
#include "analyzer/diagnose/series_areas.h"
#include "analyzer/diagnose/series_suspects.h"
#include "base/text.h"

// With no owner to look at, a single hint decides nothing.
enum { LEAST_MARGIN = 2, DAY_SECONDS = 86400 };
static const double NEARLY_FULL = 0.9, MOSTLY_UNEXPLAINED = 0.3;

#define SAY(...) arena_format(&diagnosis->arena, __VA_ARGS__)
#define BYTES(amount) measured_amount_text(amount, false).text

static Area area_that_ran_out(const Measurements *measurements, const GcRun *run) {
    switch (measurements->crash.kind) {
    case CRASH_HEAP: return AREA_HEAP;
    case CRASH_METASPACE: return AREA_METASPACE;
    case CRASH_THREADS: return AREA_THREADS;
    default: break;
    }
    if (!run) return AREA_NONE;
    if (situation_logged_failure(run) != AREA_NONE) return situation_logged_failure(run);
    return run->metaspace_exhausted && !run->ends_in_thrash ? AREA_METASPACE
           : run->ends_exhausted                            ? AREA_HEAP
                                                            : AREA_NONE;
}

// The process as a whole ran out, or is about to. Any area may be the cause.
static bool is_process_full(const SeriesDiagnosis *diagnosis) {
    const Trend *total = &diagnosis->trends.account.total;
    return diagnosis->measurements->crash.kind == CRASH_NATIVE ||
           diagnosis->trends.levels[LEVEL_OOM_KILLS].last > 0 ||
           (total->limit > 0 && !diagnosis->trends.account.has_page_cache &&
            total->last > NEARLY_FULL * total->limit);
}

static void set_the_scene(SeriesDiagnosis *diagnosis) {
    const Situation *situation = &diagnosis->situation;
    double kills = diagnosis->trends.levels[LEVEL_OOM_KILLS].last;
    if (diagnosis->measurements->crash.kind != CRASH_NONE)
        verdict_note(&diagnosis->verdict, "crash", EVIDENCE_MEASURED, diagnosis->measurements->crash.cause);
    else if (situation->ran_out)
        verdict_note(&diagnosis->verdict, "ran_out", EVIDENCE_MEASURED,
                     SAY("By the %s, the JVM ran out of %s.", gc_run_source(situation->run),
                         AREA_LABELS[situation->area]));
    if (kills > 0)
        verdict_note(&diagnosis->verdict, "killed", EVIDENCE_MEASURED,
                     SAY("The kernel has killed %s in this container for want of memory.",
                         kills > 1 ? SAY("%.0f processes", kills) : "a process"));
}

static const char *parts_text(SeriesDiagnosis *diagnosis) {
    const AccountPart *parts = diagnosis->trends.account.parts;
    double heap = parts[PART_HEAP].trend.last, rest = parts[PART_UNEXPLAINED].trend.last;
    if (parts[PART_UNEXPLAINED].trend.count == 0) return "";
    if (parts[PART_HEAP].figure == FIGURE_RESIDENT)
        return rest > 0
                   ? SAY(" The heap is %s of that, and at least %s is unexplained.", BYTES(heap), BYTES(rest))
                   : SAY(" The heap is %s of that, and the other areas can explain the rest.", BYTES(heap));
    return rest > 0
               ? SAY(" The heap is at most %s of that, and at least %s is unexplained.", BYTES(heap),
                     BYTES(rest))
               : SAY(" The heap, with %s committed, and the other areas can explain all of it.", BYTES(heap));
}

static void note_resident_size(SeriesDiagnosis *diagnosis) {
    const Account *account = &diagnosis->trends.account;
    const Trend *total = &account->total;
    if (total->count == 0 || diagnosis->situation.ran_out) return;
    const char *size = !account->is_of_container
                           ? SAY("The process has %s resident", BYTES(total->last))
                           : SAY("%s its page cache, the container uses %s",
                                 account->has_page_cache ? "With" : "Without", BYTES(total->last));
    verdict_note(&diagnosis->verdict, "resident", EVIDENCE_MEASURED,
                 SAY("%s%s.%s", size, total->limit > 0 ? SAY(", of a limit of %s", BYTES(total->limit)) : "",
                     parts_text(diagnosis)));
}

static void weigh_areas(SeriesDiagnosis *diagnosis) {
    const GcRun *run = diagnosis->situation.run;
    for (Area area = 0; area < AREA_NONE; area++) {
        diagnosis->blanks[area] = (Suspect){.area = area, .owner = "", .class_name = ""};
        Subject subject = {.situation = &diagnosis->situation,
                           .suspect = &diagnosis->blanks[area],
                           .arena = &diagnosis->arena};
        subject.measured =
            series_of_area(&diagnosis->trends, area, run && run->floor.count > 0, &diagnosis->arena);
        subject.measured.starting_classes = diagnosis->trends.starting_classes;
        diagnosis->areas[area] = candidate_of(subject, facts_derive_over_time(&subject));
    }
}

// A healthy JVM loads classes and starts threads in steps, so outside the heap a small rise says nothing.
static bool is_rising(const Candidate *candidate) {
    const Trend *trend = &candidate->subject.measured.trend;
    bool is_slight = candidate->subject.suspect->area != AREA_HEAP && trend->shape == TREND_ROSE &&
                     trend_gain(trend) < trend->first / 4;
    return candidate->weighing.margin >= LEAST_MARGIN && !is_slight;
}

// Each thread, class and buffer has its objects too, so the heap must gain much more to come first.
static double priority_of(const Candidate *candidate) {
    enum { LEAK_FACTOR = 1000, HEAP_DIVISOR = 4 };
    const Subject *subject = &candidate->subject;
    const GcTrend *logged = situation_trend(subject->situation, subject->suspect->area);
    double gain = fmax(subject->measured.gained_bytes,
                       logged && logged->shape == GC_SHAPE_CLIMB ? (double)(logged->end - logged->base) : 1);
    if (subject->suspect->area == AREA_HEAP) gain /= HEAP_DIVISOR;
    return candidate->weighing.kind == VERDICT_LEAK ? LEAK_FACTOR * gain : gain;
}

static Area choose_area(const SeriesDiagnosis *diagnosis) {
    if (diagnosis->situation.ran_out) return diagnosis->situation.area;
    Area chosen = AREA_NONE;
    for (Area area = 0; area < AREA_NONE; area++)
        if (is_rising(&diagnosis->areas[area]) &&
            (chosen == AREA_NONE ||
             priority_of(&diagnosis->areas[area]) > priority_of(&diagnosis->areas[chosen])))
            chosen = area;
    return chosen;
}

// Nothing is shown to grow, and yet the process is too large.
static void decide_for_the_process(SeriesDiagnosis *diagnosis) {
    const Account *account = &diagnosis->trends.account;
    const Trend *heap = &account->parts[PART_HEAP].trend, *rest = &account->parts[PART_UNEXPLAINED].trend;
    Verdict *verdict = &diagnosis->verdict;
    verdict->area = AREA_NATIVE;
    verdict->kind = VERDICT_INCONCLUSIVE;
    double limit = account->total.limit, outside = fmax(0, account->total.last - heap->last);
    if (rest->count == 0 || limit == 0 || heap->limit + outside <= limit ||
        outside > MOSTLY_UNEXPLAINED * fmax(limit, heap->limit))
        return;
    verdict->kind = VERDICT_OVERFLOW;
    verdict_note(
        &diagnosis->verdict, "heap_too_large", EVIDENCE_MEASURED,
        SAY("The heap may grow to %s, and with the %s outside it that is more than the container has.",
            BYTES(heap->limit), BYTES(outside)));
}

static void say_what_is_missing(SeriesDiagnosis *diagnosis) {
    const Trends *trends = &diagnosis->trends;
    const Measured *heap = &diagnosis->areas[AREA_HEAP].subject.measured;
    if (diagnosis->verdict.weighing.margin > 0 ||
        facts_hold(&diagnosis->areas[AREA_HEAP].facts, FACT_WARMS_UP) ||
        facts_hold(&diagnosis->areas[AREA_HEAP].facts, FACT_FLOOR_CLIMBS))
        return;
    if (trends->histograms.has_garbage)
        verdict_note(&diagnosis->verdict, "garbage", EVIDENCE_MEASURED,
                     "The histograms seem to count garbage too, so what grows in them may only not have been "
                     "collected yet.");
    else if (heap->trend.count > 1)
        verdict_note(&diagnosis->verdict, "too_little", EVIDENCE_MEASURED,
                     SAY("%s, which is too little to tell.",
                         measured_text(heap, heap->trend.has_garbage ? "goes, with its garbage," : "goes",
                                       &diagnosis->arena)));
    else if (diagnosis->situation.run)
        verdict_note(&diagnosis->verdict, "too_little", EVIDENCE_MEASURED,
                     "The collections do not show clearly enough how the live heap changes over time.");
    else
        verdict_note(&diagnosis->verdict, "too_little", EVIDENCE_MEASURED,
                     "Nothing here shows how the live heap changes over time.");
}

// Growth in the other areas is worth knowing, whichever is the worst.
static void note_other_areas(SeriesDiagnosis *diagnosis) {
    for (Area area = 0; area < AREA_NONE; area++) {
        const Facts *facts = &diagnosis->areas[area].facts;
        if (area == diagnosis->verdict.area || (area == AREA_HEAP && diagnosis->verdict.area == AREA_NONE))
            continue;
        FactId id = facts_hold(facts, FACT_KEEPS_GROWING) || area != AREA_HEAP ? FACT_KEEPS_GROWING
                                                                               : FACT_STAYS_LEVEL;
        if (facts_hold(facts, id))
            verdict_note(&diagnosis->verdict, "other_area", EVIDENCE_MEASURED, facts->sentences[id]);
    }
    const Account *account = &diagnosis->trends.account;
    if (account->total.shape < TREND_ROSE || diagnosis->verdict.kind == VERDICT_LEAK) return;
    bool is_unknown = account->parts[PART_UNEXPLAINED].trend.shape == TREND_UNKNOWN;
    verdict_note(&diagnosis->verdict, "resident_grows", EVIDENCE_MEASURED,
                 SAY("%s.%s",
                     measured_text(&(Measured){.trend = account->total, .what = "the resident size"}, "rises",
                                   &diagnosis->arena),
                     is_unknown
                         ? " That may only be the heap, which becomes resident page by page as it is used."
                         : ""));
    if (is_unknown) diagnosis->verdict.confidence = CONFIDENCE_LOW;
}

// A cache fills as steadily as a leak, and sessions pile up until the first expires. Time alone speaks
// against that only after a day, or once a long climb has met no bound before the memory's own.
static void doubt_the_leak(SeriesDiagnosis *diagnosis, const Candidate *candidate) {
    const Subject *subject = &candidate->subject;
    const Trend *measured = &subject->measured.trend;
    const GcTrend *logged = situation_trend(subject->situation, subject->suspect->area);
    bool grew_for_long = facts_hold(&candidate->facts, FACT_GREW_FOR_LONG),
         climbed_for_long = facts_hold(&candidate->facts, FACT_LONG_CLIMB);
    if (diagnosis->situation.ran_out && (grew_for_long || climbed_for_long)) return;
    if (grew_for_long && measured->seconds >= DAY_SECONDS) return;
    if (climbed_for_long && logged->rise_end - logged->rise_time >= DAY_SECONDS) return;
    diagnosis->verdict.confidence = CONFIDENCE_LOW;
    verdict_note(
        &diagnosis->verdict, "may_be_filling", EVIDENCE_MEASURED,
        diagnosis->situation.ran_out
            ? "In so short a time, data that is being loaded grows in the same way."
            : "A cache or pool that is still filling grows in the same way, and nothing here shows whether "
              "there is a bound.");
}

static void decide(SeriesDiagnosis *diagnosis) {
    Verdict *verdict = &diagnosis->verdict;
    set_the_scene(diagnosis);
    verdict->area = choose_area(diagnosis);
    const Candidate *candidate = &diagnosis->areas[verdict->area == AREA_NONE ? AREA_HEAP : verdict->area];
    verdict->weighing = candidate->weighing;
    bool is_decided = verdict->weighing.margin > LEAST_MARGIN || verdict->weighing.margin <= -LEAST_MARGIN;
    verdict->kind = is_decided ? verdict->weighing.kind : VERDICT_INCONCLUSIVE;
    // Only a dump can show that what grows has no bound, or that all is needed.
    verdict->confidence = is_decided ? MIN(verdict->weighing.confidence, CONFIDENCE_MEDIUM) : CONFIDENCE_LOW;
    verdict_add_rules(verdict, &candidate->facts, &diagnosis->arena);
    if (verdict->kind == VERDICT_LEAK) doubt_the_leak(diagnosis, candidate);
    if (!is_decided && !facts_hold(&candidate->facts, FACT_SLOWS_DOWN) &&
        candidate->subject.suspect->area == AREA_HEAP)
        say_what_is_missing(diagnosis);
    const Trend *trend = &candidate->subject.measured.trend;
    if (verdict->kind == VERDICT_HEALTHY && !facts_hold(&candidate->facts, FACT_LEVEL_FLOOR) &&
        (!(trend->seconds >= SHORT_SECONDS) || trend->has_garbage || trend->swing > trend->last / 4))
        verdict->confidence = CONFIDENCE_LOW;
    if (verdict->area == AREA_NONE && is_process_full(diagnosis)) {
        verdict->confidence = CONFIDENCE_LOW;
        decide_for_the_process(diagnosis);
    }
    note_other_areas(diagnosis);
    note_resident_size(diagnosis);
    size_t left_out = diagnosis->measurements->histograms.count - diagnosis->trends.histograms.count;
    if (left_out > 0)
        verdict_note(
            &diagnosis->verdict, "left_out", EVIDENCE_MEASURED,
            SAY("%s of the histograms %s left out, for counting garbage or telling the time in another way "
                "than the rest, or as repeats.",
                text_count(left_out).text, left_out > 1 ? "are" : "is"));
}

static MemoryAreas list_memory(const SeriesDiagnosis *diagnosis) {
    const Trends *trends = &diagnosis->trends;
    const GcRun *run = diagnosis->situation.run;
    const Trend *heaps[] = {&trends->histograms, &trends->levels[LEVEL_HEAP_FLOOR],
                            &trends->levels[LEVEL_HEAP_USED]};
    MemoryArea heap = {.name = PART_NAMES[PART_HEAP],
                       .limit = diagnosis->measurements->limits[LEVEL_HEAP_FLOOR]};
    for (size_t i = 0; i < COUNT_OF(heaps) && heap.bytes == 0; i++) heap.bytes = (uint64_t)heaps[i]->last;
    if (heap.bytes == 0 && run && run->floor.end > 0) heap.bytes = (uint64_t)run->floor.end;
    MemoryAreas areas = {.items = {heap}, .count = heap.bytes > 0};
    memory_areas_add_measured(&areas, &trends->account);
    return areas;
}

SeriesDiagnosis *series_diagnosis_make(const Measurements *measurements, const GcSummary *log,
                                       const Knowledge *knowledge) {
    SeriesDiagnosis *diagnosis = memory_new(1, sizeof *diagnosis);
    diagnosis->measurements = measurements;
    diagnosis->trends = trends_of(measurements, &diagnosis->arena);
    const GcRun *run = log ? &log->run : NULL;
    Area area = area_that_ran_out(measurements, run);
    diagnosis->situation =
        (Situation){.seen = &diagnosis->nothing_seen, .run = run, .area = area, .ran_out = area != AREA_NONE};
    weigh_areas(diagnosis);
    decide(diagnosis);
    series_suspects_find(diagnosis, knowledge);
    series_advice_add(diagnosis);
    diagnosis->memory = list_memory(diagnosis);
    return diagnosis;
}

void series_diagnosis_destroy(SeriesDiagnosis *diagnosis) {
    if (!diagnosis) return;
    verdict_destroy(&diagnosis->verdict);
    free(diagnosis->classes.items);
    free(diagnosis->threads.items);
    arena_destroy(&diagnosis->arena);
    free(diagnosis);
}
