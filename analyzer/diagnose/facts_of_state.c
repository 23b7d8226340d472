// The facts about the state of a suspect's members, and what the packs say of it.
#include "analyzer/diagnose/fact_functions.h"

enum { MANY_COPIES = 50 };

const char *fact_never_kept(const Subject *subject) {
    if (SEEN(NEVER_KEPT) == 0) return NULL;
    return SEEN(NEVER_KEPT) > 1
               ? SAY("The program is done with %s of them: %s.", COUNT(NEVER_KEPT), WORDS(NEVER_KEPT))
               : SAY("The program is done with it: %s.", WORDS(NEVER_KEPT));
}

const char *fact_stopped_loaders(const Subject *subject) {
    if (SEEN(STOPPED_LOADERS) == 0) return NULL;
    return SAY("It keeps %s `%s` with all that they loaded, although %s.", COUNT(STOPPED_LOADERS),
               CLASS(LOADERS), WORDS(STOPPED_LOADERS));
}

const char *fact_ended(const Subject *subject) {
    if (SEEN(ENDED) < MOST || SEEN(SCHEDULE) > 0) return NULL;
    return SAY("The program is done with %s of a sample of them: %s.", SHARE(ENDED), WORDS(ENDED));
}

const char *fact_seems_ended(const Subject *subject) {
    if (SEEN(SEEMS_ENDED) < MOST) return NULL;
    return SAY("The program seems done with %s of a sample of them: %s.", SHARE(SEEMS_ENDED),
               WORDS(SEEMS_ENDED));
}

const char *fact_cancelled_tasks(const Subject *subject) {
    if (SEEN(ENDED) < MOST || SEEN(SCHEDULE) == 0) return NULL;
    return SAY("%s of a sample of the tasks are cancelled, but stay in the queue until their time comes.",
               SHARE(ENDED));
}

const char *fact_periodic_tasks(const Subject *subject) {
    if (SEEN(PERIODIC_TASKS) < MOST || SEEN(SIZE) < MANY) return NULL;
    return SAY("It has %s tasks, and %s of a sample of them repeat for ever.", COUNT(SIZE),
               SHARE(PERIODIC_TASKS));
}

const char *fact_duplicate_keys(const Subject *subject) {
    if (SEEN(DUPLICATE_KEYS) < 0.3) return NULL;
    return SAY("%s of a sample of its `%s` keys have the same contents as another, so lookups do not find "
               "what is there.",
               SHARE(DUPLICATE_KEYS), CLASS(DUPLICATE_KEYS));
}

const char *fact_identity_keys(const Subject *subject) {
    if (SEEN(IDENTITY_KEYS) == 0) return NULL;
    return SAY("Its keys are `%s`, which compares by identity, so an equal key never finds its entry.",
               CLASS(IDENTITY_KEYS));
}

const char *fact_pinned_keys(const Subject *subject) {
    if (SEEN(PINNED_KEYS) < MOST) return NULL;
    return SAY("%s of a sample of its weak keys are held by their own values, so their entries can never go.",
               SHARE(PINNED_KEYS));
}

const char *fact_stale_slots(const Subject *subject) {
    if (SEEN(STALE_SLOTS) == 0) return NULL;
    return SAY("The array holds %s objects more than `%s` says are in use.", COUNT(STALE_SLOTS),
               MEMBER(STALE_SLOTS));
}

const char *fact_repeats(const Subject *subject) {
    if (SEEN(REPEATS) < NEARLY || SEEN(SIZE) < LONG_CHAIN) return NULL;
    return SAY("%s of a sample of its elements are the same few objects, added again and again.",
               SHARE(REPEATS));
}

const char *fact_finalizer_backlog(const Subject *subject) {
    const Situation *situation = subject->situation;
    Observation waiting = situation->seen->of[SEEN_AWAITING_FINALIZER];
    // Each collection leaves some for the Finalizer thread to do.
    bool is_large =
        situation->ran_out || (double)situation->summary.bytes[REACH_FINAL] >= situation->strong_bytes / 4;
    if (waiting.value < MANY || SEEN(FINALIZER_QUEUE) == 0 || !is_large) return NULL;
    return SAY("%s objects, mostly `%s`, with %s are garbage that waits for `finalize()`.",
               text_count((uint64_t)waiting.value).text, name_simple(waiting.subject),
               BYTES(situation->summary.bytes[REACH_FINAL]));
}

const char *fact_pinned_parents(const Subject *subject) {
    if (SEEN(PINS) < SEVERAL) return NULL;
    return SAY(
        "Its members are views or inner objects, and most of its bytes are the %s `%s` that they keep alive.",
        COUNT(PINS), CLASS(PINS));
}

const char *fact_listeners(const Subject *subject) {
    if (SEEN(LISTENERS) == 0 || SEEN(CONTENTS) < MANY / 4.0) return NULL;
    return SAY("By their name these are listeners, and %s are far more than a program uses at once.",
               COUNT(CONTENTS));
}

const char *fact_one_way_chain(const Subject *subject) {
    if (SEEN(LINKED) < LONG_CHAIN || SEEN(ONE_WAY) == 0) return NULL;
    return SAY("Each of %s objects keeps the next through `%s`, so the first keeps them all.", COUNT(LINKED),
               MEMBER(ONE_WAY));
}

const char *fact_reclaimable(const Subject *subject) {
    if (subject->suspect->area != AREA_HEAP || SEEN(RECLAIMABLE) <= MOST * (double)subject->suspect->bytes)
        return NULL;
    return SAY(
        "%s of it is held only softly or weakly, and the collector takes that back when it needs room.",
        BYTES(SEEN(RECLAIMABLE)));
}

const char *fact_redefined_classes(const Subject *subject) {
    double copies = situation_seen(subject->situation, SEEN_REDEFINED_CLASSES);
    if (subject->suspect->area != AREA_METASPACE || copies < SEEN(AMOUNT) / 2 ||
        (copies < MANY_COPIES && SEEN(LOADERS) < SEVERAL / 2.0))
        return NULL;
    return SAY("%s classes are copies of another, each defined again by a loader such as `%s`.",
               text_count((uint64_t)copies).text, CLASS(AMOUNT));
}

const char *fact_spent_classes(const Subject *subject) {
    Observation spent = subject->situation->seen->of[SEEN_SPENT_CLASSES];
    if (subject->suspect->area != AREA_METASPACE || spent.value < fmax(MANY, SEEN(AMOUNT) * MOST) ||
        SEEN(AMOUNT) < spent.value / SEVERAL)
        return NULL;
    return SAY("%s generated classes like `%s` have no instance, but last as long as their loader.",
               text_count((uint64_t)spent.value).text, name_simple(spent.subject));
}

const char *fact_distinct_classes(const Subject *subject) {
    double copies = situation_seen(subject->situation, SEEN_REDEFINED_CLASSES),
           loaders = (double)subject->situation->summary.loaders;
    if (subject->suspect->area != AREA_METASPACE || fmax(copies, loaders) > SEEN(AMOUNT) / SEVERAL)
        return NULL;
    return "Its classes have few loaders, and hardly any was defined twice.";
}

static const char *cause(const Subject *subject, ObservationId id, double weight) {
    return suspect_seen(subject->suspect, id) == weight
               ? suspect_fill_in(subject->suspect, suspect_subject(subject->suspect, id), subject->arena)
               : NULL;
}

const char *fact_known_leak(const Subject *subject) {
    return cause(subject, SEEN_CAUSE_LEAK, 2);
}

const char *fact_known_sign_of_leak(const Subject *subject) {
    return cause(subject, SEEN_CAUSE_LEAK, 1);
}

const char *fact_known_unbounded(const Subject *subject) {
    return cause(subject, SEEN_CAUSE_LEAK, 0.5);
}

const char *fact_known_need(const Subject *subject) {
    return cause(subject, SEEN_CAUSE_NEEDED, 2);
}

const char *fact_known_sign_of_need(const Subject *subject) {
    return cause(subject, SEEN_CAUSE_NEEDED, 1);
}
