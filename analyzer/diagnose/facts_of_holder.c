// The facts about who holds a suspect, and what limits it.
#include "analyzer/diagnose/fact_functions.h"

enum { MANY_THREADS = 4, LEAST_NATIVE_BYTES = 64 << 20, LEAST_THREAD_BYTES = 32 << 20 };

const char *fact_ran_out(const Subject *subject) {
    return subject->situation->ran_out ? "Memory ran out." : NULL;
}

const char *fact_has_room(const Subject *subject) {
    return subject->situation->ran_out ? NULL : "Memory has not run out.";
}

const char *fact_work(const Subject *subject) {
    if (!suspect_is_in_a_call(subject->suspect)) return NULL;
    if (SEEN(IN_HAND) > 0)
        return SAY("It belongs to the call in progress, which `%s` points to.", MEMBER(IN_HAND));
    return "Only a call in progress holds it, and it goes when that call returns.";
}

const char *fact_in_failing_call(const Subject *subject) {
    return suspect_is_in_a_call(subject->suspect) && SEEN(IN_FAILING_THREAD) > 0 &&
                   SEEN(IN_LASTING_FRAME) == 0 && SEEN(THREADS) < MANY_THREADS
               ? "That call is one piece of work, in the thread that ran out."
               : NULL;
}

// A job that is written in `main` and a loop that never ends keep their locals alike.
const char *fact_in_main_loop(const Subject *subject) {
    if (!suspect_is_in_a_call(subject->suspect) || SEEN(IN_LASTING_FRAME) == 0 || SEEN(IN_HAND) > 0 ||
        SEEN(THREADS) >= MANY_THREADS || suspect_members(subject->suspect) < SEVERAL)
        return NULL;
    return SAY("`%s` runs as long as its thread, and may be a loop that never returns.", OWNER);
}

// A loop need not be named like one. What a library builds in a local is one document or result, though.
const char *fact_may_be_endless(const Subject *subject) {
    if (!suspect_is_in_a_call(subject->suspect) || SEEN(THREADS) >= MANY_THREADS) return NULL;
    if (fact_in_failing_call(subject) && subject_trend(subject) &&
        (fact_slow_drip(subject) || fact_long_climb(subject)))
        return SAY("The %s shows the heap filling little by little, as it would if that call were a loop "
                   "that never returns.",
                   LOG);
    if (SEEN(COPIES) >= 0.3 && SEEN(FIXED_ARRAY) == 0)
        return SAY("%s of a sample of its elements are copies of another, as when a loop fetches the same "
                   "page again and again.",
                   SHARE(COPIES));
    bool is_explained = SEEN(BEING_LOADED) + SEEN(BEING_INITIALIZED) + SEEN(CAUSE_NEEDED) > 0 ||
                        suspect_seen(subject->suspect, suspect_goal(subject->suspect)) > 0 ||
                        (subject_trend(subject) && (fact_sudden_rise(subject) || fact_bulk_fill(subject)));
    if (SEEN(FIXED_ARRAY) > 0 || SEEN(CONTENTS) < SEVERAL || is_explained) return NULL;
    if (SEEN(IN_OUTER_FRAME) > 0 && SEEN(SITE) == 0)
        return SAY(
            "`%s` is called from the bottom of its thread's stack, and may be a loop that never returns.",
            OWNER);
    if (SEEN(IN_NAMED_LOOP) > 0)
        return SAY("That call is `%s`, which by its name may be a loop that never returns.",
                   MEMBER(IN_NAMED_LOOP));
    return SEEN(IN_OWN_THREAD) > 0 && SEEN(IN_LIBRARY) == 0
               ? "That call has a thread to itself, and may be a loop that never returns."
               : NULL;
}

const char *fact_many_at_once(const Subject *subject) {
    if (SEEN(THREADS) < MANY_THREADS || fact_pool_thread_local(subject) || SEEN(KEPT_THREAD_LOCALS) > 0)
        return NULL;
    return SAY("%s threads are doing the same work at once, with %s each on average.", COUNT(THREADS),
               BYTES((double)subject->suspect->bytes / SEEN(THREADS)));
}

const char *fact_lasting(const Subject *subject) {
    const Suspect *suspect = subject->suspect;
    if (suspect_is_in_a_call(subject->suspect) || SEEN(REQUEST) > 0 || SEEN(THREAD_GROUP) > 0 ||
        SEEN(LASTING_LOADER) > 0 || suspect->lifetime == LIFETIME_OTHER)
        return NULL;
    if (SEEN(THREAD_LIST) > 0)
        return "The JDK keeps each virtual thread until it ends, and sets no bound on their number.";
    bool is_unbounded =
        suspect->seen.of[SEEN_BOUND].is_known && suspect_seen(suspect, suspect_goal(suspect)) == 0;
    return SAY("`%s` is kept by %s%s.", OWNER,
               suspect->lifetime == LIFETIME_STATIC ? "a static field" : "a thread for as long as that runs",
               is_unbounded ? ", and no bound on it was found" : "");
}

static bool has_many_for_each_thread(const Subject *subject) {
    return suspect_members(subject->suspect) >= SEVERAL * fmax(SEEN(THREADS), 1);
}

const char *fact_many_members(const Subject *subject) {
    if (subject->suspect->area == AREA_METASPACE) return NULL;
    if (subject->situation->was_growing && suspect_members(subject->suspect) <= 1)
        return "Memory ran out while an array was being enlarged.";
    if (!has_many_for_each_thread(subject)) return NULL;
    return "Its bytes are in many like members, and no call in progress owns them.";
}

const char *fact_few_and_large(const Subject *subject) {
    if (suspect_members(subject->suspect) >= SEVERAL / 2.0 || subject->suspect->area == AREA_METASPACE)
        return NULL;
    return "It is a few large objects, and nothing accumulates in it.";
}

const char *fact_pool_thread_local(const Subject *subject) {
    if (subject->suspect->lifetime != LIFETIME_THREAD_LOCAL || !has_many_for_each_thread(subject) ||
        SEEN(KEPT_THREAD_LOCALS) > 0)
        return NULL;
    if (SEEN(POOLS) > 0)
        return "It is in a ThreadLocal of a pool's threads, which outlive the tasks that filled it.";
    // Like threads are most likely a pool that no pack knows.
    return SEEN(THREADS) >= MANY_THREADS
               ? SAY("It has accumulated in a ThreadLocal of each of %s like threads.", COUNT(THREADS))
               : NULL;
}

const char *fact_one_per_thread(const Subject *subject) {
    if (subject->suspect->lifetime != LIFETIME_THREAD_LOCAL || SEEN(THREADS) < MANY_THREADS ||
        SEEN(POOLS) == 0 || threads_have_piled_up(subject->suspect) || has_many_for_each_thread(subject) ||
        SEEN(LOADERS) > 0)
        return NULL;
    return SAY("Each of %s threads of a pool keeps one, so the pool's size limits them.", COUNT(THREADS));
}

const char *fact_one_per_call(const Subject *subject) {
    double busy = situation_seen(subject->situation, SEEN_BUSY_THREADS),
           members = suspect_members(subject->suspect);
    if (busy < 2 * MANY_THREADS || members < busy * 0.7 || members > busy * 1.3 || SEEN(THREADS) > 1 ||
        subject->suspect->area == AREA_METASPACE)
        return NULL;
    return SAY("It has %s members, about one for each of the %s like threads that are at work.",
               text_count((uint64_t)members).text, text_count((uint64_t)busy).text);
}

const char *fact_idle_threads(const Subject *subject) {
    if (!threads_have_piled_up(subject->suspect) || SEEN(IN_IDLE_THREAD) < MOST) return NULL;
    if (SEEN(POOLS) > 0)
        return SAY("%s like threads belong to %s pools, and %s of them wait for work.", COUNT(THREADS),
                   COUNT(POOLS), SHARE(IN_IDLE_THREAD));
    return SAY("%s like threads are in no pool that heapsift knows, and %s of them wait for work.",
               COUNT(THREADS), SHARE(IN_IDLE_THREAD));
}

// Threads that came in a burst of work are busy with it, and hold it in their frames.
const char *fact_threads_accumulate(const Subject *subject) {
    const GcRun *run = subject->situation->run;
    bool is_gradual = run && run->floor.shape == GC_SHAPE_CLIMB && run->floor.rise_survival < 0.5;
    if (!threads_have_piled_up(subject->suspect) || !(is_gradual || SEEN(THREAD_GROUP) > 0)) return NULL;
    if (SEEN(VIRTUAL_THREADS) == 0)
        return SAY("%s like threads are alive, and no one pool limits them.", COUNT(THREADS));
    // Virtual threads are meant to be many, and in no pool.
    if (SEEN(BLOCKER_ABANDONED) < MOST) return NULL;
    return SAY("%s like virtual threads are alive. %s of a sample of them wait on something that nothing "
               "else refers to, so no other thread will end their wait.",
               COUNT(THREADS), SHARE(BLOCKER_ABANDONED));
}

const char *fact_threads_on_call(const Subject *subject) {
    // Hardly any program needs so many platform threads that memory runs out.
    if (SEEN(BLOCKER_KEPT) < MOST || (subject->situation->ran_out && SEEN(VIRTUAL_THREADS) == 0)) return NULL;
    return "The program still holds the queues that these threads wait on, so it may yet give them work.";
}

const char *fact_virtual_threads_pile_up(const Subject *subject) {
    double threads = SEEN(VIRTUAL_MEMBERS) > 0   ? SEEN(CONTENTS)
                     : SEEN(VIRTUAL_THREADS) > 0 ? SEEN(THREADS)
                                                 : 0;
    if (threads < MANY ||
        (double)subject->suspect->bytes < fmax(LEAST_THREAD_BYTES, subject->situation->strong_bytes / 2))
        return NULL;
    return SAY("%s virtual threads hold most of the heap, and a dump cannot show whether they wait for their "
               "turn or for ever.",
               text_count((uint64_t)threads).text);
}

const char *fact_no_consumer(const Subject *subject) {
    return SEEN(NO_CONSUMER) > 0
               ? "It is a queue between threads, and no thread is left that would take from it."
               : NULL;
}

const char *fact_task_backlog(const Subject *subject) {
    return SEEN(PENDING_TASKS) > 0 ? SAY("These are %s tasks that an executor has yet to run.", COUNT(SIZE))
                                   : NULL;
}

const char *fact_queue_backlog(const Subject *subject) {
    return SEEN(HANDOVER) > 0
               ? SAY("It is a queue between threads, so its %s items may yet be taken.", COUNT(SIZE))
               : NULL;
}

const char *fact_one_request(const Subject *subject) {
    if (SEEN(REQUEST) == 0) return NULL;
    return SAY("%s%s was free when `%s` failed, so it asked for one object too large for that.",
               BYTES(SEEN(REQUEST)), subject->situation->is_limit_least ? " or more" : "", OWNER);
}

const char *fact_nearly_empty(const Subject *subject) {
    const Situation *situation = subject->situation;
    // Without a log, running out of metaspace looks the same.
    bool may_be_metaspace = !situation->run && situation_seen(situation, SEEN_UNLOADABLE_CLASSES) >= MANY;
    if (SEEN(REQUEST) == 0 || situation_fullness(situation) > 0.25 || may_be_metaspace) return NULL;
    return SAY("All that is reachable fills no more than %s of the heap.",
               text_percent(situation_fullness(situation)).text);
}

const char *fact_outside_the_heap(const Subject *subject) {
    Area area = subject->suspect->area;
    if ((area != AREA_DIRECT && area != AREA_NATIVE) ||
        SEEN(AMOUNT) < fmax(LEAST_NATIVE_BYTES, 4 * subject->situation->strong_bytes))
        return NULL;
    return "It is far larger than the heap in use, so the collector has little reason to run and free any of "
           "it.";
}

const char *fact_being_initialized(const Subject *subject) {
    if (SEEN(BEING_INITIALIZED) == 0) return NULL;
    return SAY("It was being filled once, by the initializer `%s`.", MEMBER(BEING_INITIALIZED));
}

const char *fact_being_loaded(const Subject *subject) {
    return SEEN(BEING_LOADED) > 0
               ? SAY("Memory ran out in `%s`, which by its name loads it.", MEMBER(BEING_LOADED))
               : NULL;
}

// ---- What limits it

const char *fact_known_bound(const Subject *subject) {
    if (SEEN(KNOWN_BOUND) == 0) return NULL;
    return SAY("It is bounded: it is at %s of the %s that `%s` allows.", COUNT(SIZE), COUNT(KNOWN_BOUND),
               WORDS(KNOWN_BOUND));
}

const char *fact_bound_on_their_number(const Subject *subject) {
    if (SEEN(OUTER_BOUND) == 0) return NULL;
    return SAY(
        "`%s` limits these collections to %s, but not what is added to each, and one dump cannot show for "
        "sure whether they keep growing.",
        MEMBER(OUTER_BOUND), COUNT(OUTER_BOUND));
}

// A size that has stopped just at a number beside it is no accident, whatever that number is called.
const char *fact_at_bound(const Subject *subject) {
    ObservationId id = suspect_goal(subject->suspect);
    double goal = suspect_seen(subject->suspect, id);
    if (goal == 0 || SEEN(SIZE) < goal * NEARLY ||
        (id == SEEN_KNOWN_COUNT && subject_may_grow_inside(subject)))
        return NULL;
    const char *name = suspect_subject(subject->suspect, id);
    return SAY("It has %s entries, and so has reached the %s of `%s`.", COUNT(SIZE),
               text_count((uint64_t)goal).text, id == SEEN_KNOWN_BOUND ? name : name_simple_member(name));
}

// The one reason to extend a LinkedHashMap that has a limit beside it is removeEldestEntry.
const char *fact_evicts(const Subject *subject) {
    ObservationId id = SEEN(BOUND) > 0 ? SEEN_BOUND : SEEN_ROUND_NUMBER;
    if (SEEN(EVICTS) == 0 || suspect_seen(subject->suspect, id) == 0) return NULL;
    return SAY("It is a LinkedHashMap built to drop its eldest entries. It has %s, and `%s` is %s.",
               COUNT(SIZE), name_simple_member(suspect_subject(subject->suspect, id)),
               text_count((uint64_t)suspect_seen(subject->suspect, id)).text);
}

const char *fact_named_bound(const Subject *subject) {
    if (SEEN(BOUND) == 0) return NULL;
    return SAY("It has %s entries, and `%s`, by its name a bound, allows %s.", COUNT(SIZE), MEMBER(BOUND),
               COUNT(BOUND));
}

const char *fact_may_evict(const Subject *subject) {
    return SEEN(EVICTS) > 1 && SEEN(BOUND_PASSED) < MANY
               ? "It keeps its entries in the order of their use, as a cache that evicts does."
               : NULL;
}

const char *fact_round_number(const Subject *subject) {
    if (SEEN(ROUND_NUMBER) == 0) return NULL;
    return SAY("It has %s entries, and `%s` beside it is a round %s, which may be a bound.", COUNT(SIZE),
               MEMBER(ROUND_NUMBER), COUNT(ROUND_NUMBER));
}

const char *fact_past_its_bound(const Subject *subject) {
    if (SEEN(BOUND_PASSED) == 0) return NULL;
    return SAY("It has %s entries, although `%s` is %s.", COUNT(SIZE), MEMBER(BOUND_PASSED),
               COUNT(BOUND_PASSED));
}

const char *fact_known_count(const Subject *subject) {
    if (SEEN(KNOWN_COUNT) == 0 ||
        (SEEN(SIZE) >= SEEN(KNOWN_COUNT) * NEARLY && subject_may_grow_inside(subject)))
        return NULL;
    return SAY("It has %s entries, and the constant `%s` beside it is %s.", COUNT(SIZE), MEMBER(KNOWN_COUNT),
               COUNT(KNOWN_COUNT));
}

static bool is_fixed_array(const Subject *subject) {
    return SEEN(FIXED_ARRAY) > 0 && !subject_may_grow_inside(subject) && !subject->situation->was_growing;
}

const char *fact_fixed_array(const Subject *subject) {
    if (!is_fixed_array(subject)) return NULL;
    return SAY("It is an array of fixed length, and %s of its slots are filled.", SHARE(FIXED_ARRAY));
}

const char *fact_full_array(const Subject *subject) {
    return is_fixed_array(subject) && SEEN(FIXED_ARRAY) >= NEARLY ? "The array has no room for more." : NULL;
}
