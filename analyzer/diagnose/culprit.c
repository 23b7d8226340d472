#include "analyzer/diagnose/culprit.h"

#include <math.h>
#include <string.h>

enum {
    LEAST_BYTES = 1 << 20,
    LEAST_GROWTH = 256 << 10,
    MANY_THREADS = 200,
    MANY_COPIES = 200,
    MANY_SPENT = 1000
};
static const double LEAST_SHARE = 0.05;

// What shows that a suspect is not what grew, the surest first, and what is left of its priority.
static const struct {
    FactId fact;
    double factor;
} BYSTANDERS[] = {
    {FACT_DID_NOT_GROW, 0.02},   {FACT_STAYS_LEVEL, 0.02},  {FACT_BARELY_GREW, 0.3},
    {FACT_AT_BOUND, 0.1},        {FACT_FULL_ARRAY, 0.1},    {FACT_FROM_THE_START, 0.1},
    {FACT_STOPPED_GROWING, 0.3}, {FACT_FITS_START_UP, 0.2},
};

static bool is_in_the_heap(const Suspect *suspect) {
    return suspect->area == AREA_HEAP || suspect_seen(suspect, SEEN_WHOLE) > 0;
}

static double share_of_area(const Situation *situation, const Suspect *suspect) {
    double whole = suspect->area == AREA_METASPACE ? situation_seen(situation, SEEN_UNLOADABLE_CLASSES)
                   : suspect->area == AREA_DIRECT  ? situation_seen(situation, SEEN_DIRECT_USED)
                   : suspect->area == AREA_THREADS ? (double)situation->threads
                                                   : situation_seen(situation, SEEN_ZLIB_USED) +
                                                         situation_seen(situation, SEEN_OTHER_USED);
    if (suspect_seen(suspect, SEEN_LASTING_LOADER) > 0) return 1;
    // A handful of classes fills no metaspace, even if they are all that could be unloaded.
    if (suspect->area == AREA_METASPACE) whole = fmax(whole, MANY_COPIES);
    return suspect_seen(suspect, SEEN_AMOUNT) / fmax(whole, 1);
}

// With nothing out yet, another area counts only where it is far beyond what a sound program has.
static bool is_out_of_line(const Candidate *candidate) {
    const Situation *situation = candidate->subject.situation;
    const Suspect *suspect = candidate->subject.suspect;
    double amount = suspect_seen(suspect, SEEN_AMOUNT);
    if (facts_hold(&candidate->facts, FACT_KEEPS_GROWING)) return true;
    switch (suspect->area) {
    case AREA_THREADS: return amount >= MANY_THREADS && threads_have_piled_up(suspect);
    case AREA_METASPACE:
        return facts_hold(&candidate->facts, FACT_STOPPED_LOADERS) ||
               situation_seen(situation, SEEN_REDEFINED_CLASSES) >= MANY_COPIES ||
               situation_seen(situation, SEEN_SPENT_CLASSES) >= MANY_SPENT;
    default: return amount > situation->strong_bytes / 2;
    }
}

// What the outermost frame holds is more often the input, and the frames inside it make what does not fit.
static double bytes_at_hand(const Suspect *suspect) {
    return (double)suspect->bytes / (suspect_seen(suspect, SEEN_IN_LASTING_FRAME) > 0 ? 2 : 1);
}

// One call may hold its work in several places, none of them large.
static double bytes_with_its_call(const Candidate *candidate, const Candidate *candidates, size_t count) {
    const Suspect *suspect = candidate->subject.suspect;
    double own = (double)suspect_strong_bytes(suspect), others = 0;
    if (!facts_hold(&candidate->facts, FACT_WORK)) return own;
    for (const Candidate *other = candidates; other < candidates + count; other++) {
        const Suspect *its = other->subject.suspect;
        bool is_same_call =
            strcmp(its->owner, suspect->owner) == 0 || (suspect_seen(its, SEEN_IN_FAILING_THREAD) > 0 &&
                                                        suspect_seen(suspect, SEEN_IN_FAILING_THREAD) > 0);
        if (other == candidate || its->area != AREA_HEAP || !is_same_call ||
            !facts_hold(&other->facts, FACT_WORK))
            continue;
        if (bytes_at_hand(its) > bytes_at_hand(suspect)) return own;
        others += (double)suspect_strong_bytes(its);
    }
    return own + others;
}

// How much of what ran out, or of what grew, is this suspect's doing. 0 if it is too small to be the culprit.
static double share_of(const Candidate *candidate, const Candidate *candidates, size_t count) {
    const Subject *subject = &candidate->subject;
    const Situation *situation = subject->situation;
    const Suspect *suspect = subject->suspect;
    if (suspect_seen(suspect, SEEN_REQUEST) > 0) return 1 - situation_fullness(situation);
    bool is_for_the_heap = situation->ran_out ? situation->area == AREA_HEAP && is_in_the_heap(suspect)
                                              : is_in_the_heap(suspect) && (suspect->area == AREA_HEAP ||
                                                                            !is_out_of_line(candidate));
    if (!is_for_the_heap) {
        double share = share_of_area(situation, suspect);
        bool counts = situation->ran_out ? suspect->area == situation->area : is_out_of_line(candidate);
        if (counts && facts_hold(&candidate->facts, FACT_KEEPS_GROWING)) return fmax(share, LEAST_SHARE);
        return counts && (share >= LEAST_SHARE || facts_hold(&candidate->facts, FACT_STOPPED_LOADERS)) ? share
                                                                                                       : 0;
    }
    double all = (double)summary_bytes(&situation->summary) + 1,
           bytes = situation->ran_out ? bytes_with_its_call(candidate, candidates, count)
                                      : (double)suspect->bytes;
    if (!situation->ran_out && facts_hold(&candidate->facts, FACT_NEVER_KEPT))
        return fmax(bytes / all, LEAST_SHARE);
    bool has_growth = subject->has_baseline && suspect->area == AREA_HEAP;
    double growth = has_growth ? fmax(subject->now - subject->before, 0) : 0;
    if (suspect->area == AREA_HEAP && facts_hold(&candidate->facts, FACT_KEEPS_GROWING))
        return fmax(LEAST_SHARE, fmax(subject->measured.gained_bytes, has_growth ? growth : bytes) / all);
    if (growth < LEAST_GROWTH && fmax(bytes, (double)suspect->bytes) < fmax(LEAST_BYTES, LEAST_SHARE * all))
        return 0;
    // Against a baseline growth is what counts, and size only breaks a tie.
    return (has_growth ? growth + bytes / 100 : bytes) / all;
}

static size_t find_bystander_sign(const Facts *facts) {
    // What was measured to grow is no bystander, wherever it lies.
    bool grew = facts_hold(facts, FACT_GREW) || facts_hold(facts, FACT_KEEPS_GROWING) ||
                facts_hold(facts, FACT_STILL_ADDED_TO) || facts_hold(facts, FACT_OUTGREW_START_UP);
    size_t at = 0;
    for (; at < COUNT_OF(BYSTANDERS); at++) {
        FactId fact = BYSTANDERS[at].fact;
        bool is_limit = fact == FACT_AT_BOUND || fact == FACT_FULL_ARRAY || fact == FACT_DID_NOT_GROW ||
                        fact == FACT_STAYS_LEVEL;
        // What was level for a while may still be what filled the heap later.
        if (fact == FACT_STAYS_LEVEL && facts_hold(facts, FACT_RAN_OUT)) continue;
        // Where a call's own data lies says nothing against it.
        if (facts_hold(facts, fact) && (is_limit || !grew) && !facts_hold(facts, FACT_WORK) &&
            !(fact == FACT_FITS_START_UP && facts_hold(facts, FACT_CAME_LATER)))
            break;
    }
    return at;
}

// A smaller owner with telling evidence goes before a larger one that is merely large.
static double priority_of(const Candidate *candidate, double share) {
    const Situation *situation = candidate->subject.situation;
    int leak = candidate->weighing.own_points[SIDE_LEAK],
        needed = candidate->weighing.own_points[SIDE_NEEDED];
    size_t sign = find_bystander_sign(&candidate->facts);
    bool is_bystander = sign < COUNT_OF(BYSTANDERS);
    int strength = situation->ran_out && !is_bystander ? MAX(leak, needed) : MAX(leak - needed, 0);
    // What has lost its holder to a cut can show no evidence, so mere hints must not put others before it.
    if (!situation->summary.is_complete && strength < TELLING_POINTS) strength = 0;
    double priority = share * (1 + strength) * (1 + strength) * (is_bystander ? BYSTANDERS[sign].factor : 1);
    // A slow climb of the floor is the doing of what lasts, not of the call that happened to fail.
    if (facts_hold(&candidate->facts, FACT_SLOW_DRIP) && facts_hold(&candidate->facts, FACT_LASTING) &&
        facts_hold(&candidate->facts, FACT_OUTGREW_START_UP))
        priority *= 2;
    // Where nothing ran out, any leak matters more than the largest owner that is none.
    return !situation->ran_out && candidate->weighing.kind == VERDICT_LEAK ? 100 * priority : priority;
}

// Where a library or the JDK holds the same objects as the application, the application's field is the one to
// clear.
static const Candidate *find_co_owner(const Candidate *culprit, const Candidate *candidates, size_t count) {
    const Suspect *suspect = culprit->subject.suspect;
    for (const Candidate *other = candidates; other < candidates + count; other++)
        if (strcmp(other->subject.suspect->owner, suspect_subject(suspect, SEEN_SHARED)) == 0 &&
            suspect_seen(other->subject.suspect, SEEN_OWNER_ORIGIN) >
                suspect_seen(suspect, SEEN_OWNER_ORIGIN))
            return other;
    return culprit;
}

static bool points_to_a_leak(const Candidate *candidate) {
    return candidate->weighing.own_points[SIDE_LEAK] > candidate->weighing.own_points[SIDE_NEEDED];
}

static void find_passed_over(Choice *choice, const Candidate *candidates, size_t count) {
    uint64_t largest = choice->culprit->subject.suspect->bytes;
    for (const Candidate *other = candidates; other < candidates + count; other++) {
        size_t sign = find_bystander_sign(&other->facts);
        const Suspect *suspect = other->subject.suspect;
        if (sign == COUNT_OF(BYSTANDERS) || suspect->area != AREA_HEAP || suspect->bytes <= largest) continue;
        // What is left around other suspects is no one owner.
        if (suspect_seen(suspect, SEEN_REMAINDER) > 0) continue;
        largest = suspect->bytes;
        choice->passed_over = other;
        choice->why_passed_over = BYSTANDERS[sign].fact;
    }
}

Choice culprit_choose(const Situation *situation, const Candidate *candidates, size_t count) {
    Choice choice = {.least_cleared = CONFIDENCE_HIGH};
    double *priorities = memory_new(count, sizeof *priorities), highest = 0;
    for (size_t i = 0; i < count; i++) {
        double share = share_of(&candidates[i], candidates, count);
        if (share == 0) continue;
        priorities[i] = priority_of(&candidates[i], share);
        if (priorities[i] > highest) choice.culprit = &candidates[i];
        highest = fmax(highest, priorities[i]);
        if (share >= LEAST_SHARE)
            choice.least_cleared = MIN(choice.least_cleared, candidates[i].weighing.confidence);
    }
    bool is_leak = choice.culprit && choice.culprit->weighing.margin > 0;
    for (size_t i = 0; situation->ran_out && i < count && !choice.rival; i++)
        if (&candidates[i] != choice.culprit && priorities[i] > highest / 4 &&
            points_to_a_leak(&candidates[i]) != is_leak)
            choice.rival = &candidates[i];
    free(priorities);
    if (!choice.culprit) return choice;
    if (!situation->ran_out || situation->area == AREA_HEAP) find_passed_over(&choice, candidates, count);
    choice.culprit = find_co_owner(choice.culprit, candidates, count);
    return choice;
}
