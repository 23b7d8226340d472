// The facts about a level over time, from histograms, samples and the like.
#include "analyzer/diagnose/fact_functions.h"

enum { FEW_POINTS = 3, MANY_POINTS = 6 };

static const Trend *trend_of(const Subject *subject) {
    return &subject->measured.trend;
}

static const char *change_text(const Subject *subject, const char *verb) {
    return measured_text(&subject->measured, verb, subject->arena);
}

const char *fact_keeps_growing(const Subject *subject) {
    const Trend *trend = trend_of(subject);
    if (trend->shape != TREND_CLIMB) return NULL;
    const char *change = change_text(subject, "grows steadily");
    if (!(trend->rate > 0)) return SAY("%s.", change);
    const char *text =
        SAY("%s%s %s.", change, subject->measured.held ? ". It gains" : ", by",
            measured_rate_text(trend->rate, measured_rate_is_count(&subject->measured), subject->arena));
    if (subject->measured.bytes_at_bound > 0)
        text = SAY("%s It is still filling, and will hold about %s at its bound.", text,
                   BYTES(subject->measured.bytes_at_bound));
    if (!(trend->time_left > 0) || subject->situation->ran_out) return text;
    return SAY("%s At that rate the limit of %s is reached in %s.", text, BYTES(trend->limit),
               text_duration(trend->time_left).text);
}

const char *fact_never_slows(const Subject *subject) {
    if (trend_of(subject)->shape != TREND_CLIMB || trend_of(subject)->count < MANY_POINTS) return NULL;
    return "It grows as fast at the end as before, where a warm-up would slow down.";
}

const char *fact_grew_for_long(const Subject *subject) {
    if (trend_of(subject)->shape != TREND_CLIMB || !(trend_of(subject)->seconds >= LONG_SECONDS)) return NULL;
    return "That is longer than a start-up or a burst.";
}

const char *fact_rose(const Subject *subject) {
    if (trend_of(subject)->shape != TREND_ROSE) return NULL;
    return SAY("%s%s.", change_text(subject, "rises"),
               trend_of(subject)->count < FEW_POINTS ? ". Two points cannot show whether that goes on"
                                                     : ", but not steadily");
}

const char *fact_warms_up(const Subject *subject) {
    // Over a long time, a program has more to start now and then.
    if (subject->measured.starting_classes == 0 || trend_of(subject)->shape <= TREND_SETTLED ||
        trend_of(subject)->seconds >= LONG_SECONDS)
        return NULL;
    return SAY(
        "The program was still warming up: %s classes had their first objects in the later histograms.",
        text_count(subject->measured.starting_classes).text);
}

const char *fact_slows_down(const Subject *subject) {
    if (trend_of(subject)->shape != TREND_SLOWING) return NULL;
    return SAY("%s, but ever more slowly, as in a warm-up or while a cache fills.",
               change_text(subject, "rises"));
}

const char *fact_stays_level(const Subject *subject) {
    const Trend *trend = trend_of(subject);
    if (trend->count < (trend->has_garbage ? MANY_POINTS : FEW_POINTS)) return NULL;
    // What has met its limit cannot rise, whatever the program would have kept.
    if (trend->limit > 0 && trend->last > NEARLY * NEARLY * trend->limit) return NULL;
    if (!subject->measured.what) return "The classes that grow in the histograms are held elsewhere.";
    if (trend->shape == TREND_SETTLED)
        return SAY("%s and then stays level, as after a warm-up or when a cache is full.",
                   change_text(subject, "rises"));
    return trend->shape == TREND_LEVEL ? SAY("%s.", change_text(subject, "does not grow, going")) : NULL;
}

const char *fact_level_for_long(const Subject *subject) {
    if (!fact_stays_level(subject) || !(trend_of(subject)->seconds >= LONG_SECONDS)) return NULL;
    // A JVM that leaks and is restarted swings too.
    if (trend_of(subject)->swing > trend_of(subject)->last / 4) return NULL;
    return "That is long enough for all but a slow leak to show.";
}
