// The facts about how a suspect came to be: from its place in the heap, the GC log, a baseline and the
// objects' history.
#include "analyzer/diagnose/fact_functions.h"

// Of the bytes of all suspects.
static const double SOME_CAME_AFTER = 0.08, SOME_CAME_BEFORE = 0.15, MUCH_CAME_AFTER = 0.4;
static const double SMALL_SHARE = 0.1;

static bool has_stopped(const Subject *subject) {
    return SEEN(FILLED_AFTER) >= SOME_CAME_AFTER ||
           SEEN(FILLED_AFTER) + SEEN(PASSING_AFTER) >= MUCH_CAME_AFTER;
}

// The order is only a sign of what a baseline or a series measures.
static bool seems_settled(const Subject *subject) {
    return has_stopped(subject) && !(subject->has_baseline && fact_grew(subject)) &&
           !(subject->measured.trend.count > 1 && fact_keeps_growing(subject));
}

const char *fact_from_the_start(const Subject *subject) {
    if (!seems_settled(subject) || SEEN(FILLED_BEFORE) >= SOME_CAME_BEFORE) return NULL;
    return "By the order of addresses it was there from the start, and others filled the heap after it.";
}

const char *fact_stopped_growing(const Subject *subject) {
    if (!seems_settled(subject) || SEEN(FILLED_BEFORE) < SOME_CAME_BEFORE) return NULL;
    return "By the order of addresses it had stopped growing before the newest part of the heap filled.";
}

const char *fact_came_later(const Subject *subject) {
    if (has_stopped(subject) || SEEN(FILLED_BEFORE) < SOME_CAME_BEFORE) return NULL;
    return "By the order of addresses it came after what was there from the start, and is among the newest.";
}

const char *fact_came_with_the_work(const Subject *subject) {
    // Many small containers may be the state of as many connections, which comes and goes with them.
    if (!fact_came_later(subject) || SEEN(GROUP) >= MANY) return NULL;
    // Without workers there is no mark for the end of start-up. But tables are loaded into the application's
    // own collections, and a library's fill with use.
    if (!subject->suspect->seen.of[SEEN_AFTER_WORKERS].is_known)
        return SEEN(IN_LIBRARY) > 0
                   ? "By the order of addresses the library gathered it after what the program "
                     "loaded first, and it is among the newest."
                   : NULL;
    if (SEEN(AFTER_WORKERS) < 0.8) return NULL;
    return "By the order of addresses it came after start-up, when the program's threads were at work, and "
           "is among the newest.";
}

// The collections before a dump take their time, and nothing is added meanwhile.
const char *fact_still_added_to(const Subject *subject) {
    double slack = subject->situation->ran_out ? 2 : 0.3;
    if (SEEN(NEWEST_AGE) > slack + (SEEN(OLDEST_AGE) - SEEN(NEWEST_AGE)) / 4) return NULL;
    return SAY("It is still being added to: in a sample, `%s` is from %s to %s before the dump.",
               MEMBER(NEWEST_AGE), text_duration(SEEN(OLDEST_AGE)).text,
               text_duration(SEEN(NEWEST_AGE)).text);
}

const char *fact_never_removed_from(const Subject *subject) {
    if (SEEN(CHANGES) > 0.98 && SEEN(CHANGES) < 1.02)
        return "Its `modCount` is about its size, so next to nothing was ever removed from it.";
    if (SEEN(DENSE_IDS) > 0)
        return "Its keys are ids from the first on, and it has about as many as were handed out.";
    return NULL;
}

const char *fact_turns_over(const Subject *subject) {
    if (SEEN(CHANGES) < 3) return NULL;
    return SAY("Its `modCount` is %s times its size, so entries do get removed.", COUNT(CHANGES));
}

// ---- The GC log

static bool climbs(const Subject *subject) {
    return subject_trend(subject)->shape == GC_SHAPE_CLIMB;
}

static double climb_seconds(const Subject *subject) {
    const GcTrend *trend = subject_trend(subject);
    return subject->situation->run->timed ? trend->rise_end - trend->rise_time : 0;
}

const char *fact_floor_climbs(const Subject *subject) {
    const GcTrend *trend = subject_trend(subject);
    if (!climbs(subject)) return NULL;
    return SAY("In the %s, %s climbs from %s to %s%s%s.", LOG,
               trend == situation_trend(subject->situation, AREA_METASPACE) ? "the metaspace in use"
                                                                            : "what survives collection",
               BYTES(trend->base), BYTES(trend->end), climb_seconds(subject) > 0 ? " in " : "",
               climb_seconds(subject) > 0 ? text_duration(climb_seconds(subject)).text : "");
}

const char *fact_no_end_in_sight(const Subject *subject) {
    double left = subject_trend(subject)->time_left;
    if (!climbs(subject) || subject->situation->ran_out) return NULL;
    return left > 0 ? SAY("It shows no sign of levelling off, and at this rate would be full in %s.",
                          text_duration(left).text)
                    : "It shows no sign of levelling off.";
}

const char *fact_slow_drip(const Subject *subject) {
    double survival = subject_trend(subject)->rise_survival;
    if (!climbs(subject) || !(survival < 0.125) || subject->suspect->area == AREA_METASPACE) return NULL;
    return SAY(
        "Only %s of what was allocated meanwhile stayed, as when each piece of work leaves a little behind.",
        text_percent(survival).text);
}

const char *fact_long_climb(const Subject *subject) {
    if (!climbs(subject) || !(climb_seconds(subject) >= LONG_SECONDS)) return NULL;
    return SAY("The climb went on for %s, longer than a start-up or a burst.",
               text_duration(climb_seconds(subject)).text);
}

const char *fact_bulk_fill(const Subject *subject) {
    double survival = subject_trend(subject)->rise_survival;
    if (!climbs(subject) || !(survival >= 0.5)) return NULL;
    return SAY("In the %s, %s of what was allocated in the climb stayed, as when data is loaded.", LOG,
               text_percent(survival).text);
}

const char *fact_level_floor(const Subject *subject) {
    const GcTrend *trend = subject_trend(subject);
    // A full heap cannot rise further, whatever fills it.
    if (trend->shape != GC_SHAPE_PLATEAU || (subject->situation->ran_out && SEEN(REQUEST) == 0)) return NULL;
    return SAY("In the %s, what survives collection has levelled off, at about %s.", LOG,
               BYTES(trend->plateau_start.bytes));
}

const char *fact_fell_before(const Subject *subject) {
    const GcTrend *trend = subject_trend(subject);
    // Under a climb, one fall may be the end of a start-up.
    if (trend->recoveries < (trend->shape == GC_SHAPE_PLATEAU ? 1 : 2)) return NULL;
    // A fall to about what is held now says nothing of that. The peak may have been a cycle's garbage.
    if (2 * trend->recovered_to >= trend->end) return NULL;
    return SAY("In the %s, what survives collection has been about as high before and fallen by half, as "
               "when a batch ends.",
               LOG);
}

const char *fact_sudden_rise(const Subject *subject) {
    const GcTrend *trend = subject_trend(subject);
    if (trend->shape != GC_SHAPE_SPIKE) return NULL;
    return SAY(
        "In the %s, what survives collection stays near %s and only then rises, to %s, in %s of the run.",
        LOG, BYTES(trend->base), BYTES(trend->end), text_percent(trend->rise_share).text);
}

// The most that start-up left, or 0 if the log shows no start-up.
static double start_up_bytes(const Subject *subject) {
    const GcTrend *trend = subject_trend(subject);
    return subject->suspect->area == AREA_HEAP && trend->startup.bytes > 0 ? (double)trend->startup_most : 0;
}

// It fits into what start-up loaded, and could not be what came after.
const char *fact_fits_start_up(const Subject *subject) {
    const GcTrend *trend = subject_trend(subject);
    double bytes = (double)suspect_strong_bytes(subject->suspect), loaded = start_up_bytes(subject),
           rise = (double)(trend->end - trend->startup.bytes);
    if (bytes > 1.1 * loaded || bytes <= 1.3 * rise || rise < 0.05 * (double)trend->end) return NULL;
    return SAY("In the %s, start-up left %s, and the rise of %s since then is too small to be it.", LOG,
               BYTES(trend->startup.bytes), BYTES(rise));
}

const char *fact_outgrew_start_up(const Subject *subject) {
    double loaded = start_up_bytes(subject);
    if (loaded == 0 || !climbs(subject) || (double)suspect_strong_bytes(subject->suspect) < 1.5 * loaded)
        return NULL;
    return SAY("In the %s, start-up left no more than %s, so most of it came later.", LOG, BYTES(loaded));
}

// ---- The baseline

static const char *change_text(const Subject *subject, const char *verb) {
    Area area = subject->suspect->area;
    if (area == AREA_METASPACE || area == AREA_THREADS)
        return SAY("Since the baseline %s %s from %s to %s.",
                   area == AREA_THREADS ? "the JVM's threads have" : "its classes have", verb,
                   text_count((uint64_t)subject->before).text, text_count((uint64_t)subject->now).text);
    return SAY("Since the baseline it has %s from %s to %s.", verb, BYTES(subject->before),
               BYTES(subject->now));
}

// What several owners share is charged to one of them, and not always to the same. So a small owner's gain
// counts only if the heap has gained too.
static bool has_grown_by(const Subject *subject, double factor) {
    bool may_have_moved = subject->suspect->area == AREA_HEAP &&
                          subject->now < SMALL_SHARE * subject->situation->strong_bytes &&
                          subject->situation->heap_gain < (subject->now - subject->before) / 2;
    return subject->now >= subject->before * factor && !may_have_moved;
}

const char *fact_grew(const Subject *subject) {
    return has_grown_by(subject, 1.1) ? change_text(subject, "grown") : NULL;
}

const char *fact_grew_much(const Subject *subject) {
    return has_grown_by(subject, 1.5) ? "That is by half or more." : NULL;
}

// A small leak can hide under a level floor. So much growth cannot, and came before it.
const char *fact_grew_before_level(const Subject *subject) {
    enum { LEAST_BYTES = 4 << 20 };
    const GcTrend *trend = subject_trend(subject);
    if (!trend || subject->suspect->area != AREA_HEAP || !fact_level_floor(subject) ||
        !trend->plateau_start.measured ||
        subject->now - subject->before < fmax(LEAST_BYTES, 0.15 * (double)trend->plateau_start.bytes))
        return NULL;
    return SAY("%s But the %s shows that this had ended by the second half of the run.",
               change_text(subject, "grown"), LOG);
}

const char *fact_barely_grew(const Subject *subject) {
    return subject->now < subject->before * 1.1 && subject->now >= subject->before * 1.02
               ? change_text(subject, "only gone")
               : NULL;
}

const char *fact_did_not_grow(const Subject *subject) {
    return subject->now < subject->before * 1.02 ? change_text(subject, "not grown, going") : NULL;
}

// ---- The objects' history

const char *fact_gone_unused(const Subject *subject) {
    if (SEEN(IDLE) < MOST || SEEN(BIRTHS) < NEARLY) return NULL;
    return SAY("%s It has been added to all the while.",
               suspect_idle_text(subject->suspect, subject->situation->seen, subject->arena));
}

const char *fact_still_used(const Subject *subject) {
    // Adding to a buffer is a use of it too.
    if (SEEN(REUSED) < MOST || SEEN(CONTENTS) < SEVERAL || subject_may_grow_inside(subject)) return NULL;
    return SAY("%s of its contents were used in the last %s collections, long after they were made.",
               SHARE(REUSED), COUNT(IDLE_LIMIT));
}
