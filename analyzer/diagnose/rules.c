#include "analyzer/diagnose/rules.h"

#include "analyzer/diagnose/biography.h"
#include "analyzer/heap/names.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

#define SAY(...) arena_format(trial->arena, __VA_ARGS__)
#define COUNT(id) text_count((uint64_t)fact(trial, id)).text
#define SHARE(id) text_percent(fact(trial, id)).text
#define MEMBER(id) name_simple_member(trial->suspect->facts.of[id].subject)
#define CLASS(id) name_simple(trial->suspect->facts.of[id].subject)
#define BYTES(amount) text_bytes((uint64_t)fmin(fmax(amount, 0), 0x1p62)).text

#define LISTENER_WORDS                                                                                       \
    "listener listeners observer observers subscriber subscribers subscriptions callback callbacks "         \
    "handlers watchers hooks"

// Collections in the JDK that grow with each call and have no eviction.
#define KNOWN_SITES                                                                                          \
    "java.io.DeleteOnExitHook.files java.lang.ApplicationShutdownHooks.hooks "                               \
    "java.lang.ClassLoader.parallelLockMap "                                                                 \
    "java.io.ObjectOutputStream$HandleTable.objs java.io.ObjectInputStream$HandleTable.entries "             \
    "java.lang.ThreadGroup.threads java.lang.ThreadGroup.groups java.sql.DriverManager.registeredDrivers "   \
    "javax.crypto.JceSecurity.verificationResults java.lang.Throwable.suppressedExceptions"

static const double MOST = 0.6, NEARLY = 0.95;
enum {
    FAN = 16, // so many members make a pile
    MANY = 100,
    LONG_CHAIN = 1000,
    MANY_THREADS = 4,
    PILED_THREADS = 50,
    MANY_COPIES = 50,
    LONG_CLIMB_SECONDS = 600
};

static double fact(const Trial *trial, FactId id) {
    return suspect_fact(trial->suspect, id);
}

static const char *owner(const Trial *trial) {
    return suspect_short_owner(trial->suspect);
}

static bool is_known_site(const Trial *trial) {
    return text_has_word(KNOWN_SITES, trial->suspect->facts.of[FACT_SITE].subject);
}

static bool is_work(const Trial *trial) {
    if (is_known_site(trial)) return false;
    if (fact(trial, FACT_IN_HAND) > 0) return true;
    if (fact(trial, FACT_IN_ENDLESS_TASK) > 0) return false;
    return trial->suspect->tenure == TENURE_FRAME && fact(trial, FACT_IN_IDLE_THREAD) < MOST &&
           !(fact(trial, FACT_IN_LASTING_FRAME) > 0 && fact(trial, FACT_BEHIND_FIELD) > 0);
}

// Its members are collections too, which may grow however few of them there are.
static bool may_grow_inside(const Trial *trial) {
    return fact(trial, FACT_NESTED) >= FAN;
}

static bool is_fixed_array(const Trial *trial) {
    return fact(trial, FACT_FIXED_ARRAY) > 0 && !may_grow_inside(trial) && !trial->situation->was_growing;
}

static bool is_limited(const Trial *trial) {
    return fact(trial, FACT_BOUND) > 0 || fact(trial, FACT_EVICTS) > 0 ||
           (is_fixed_array(trial) && fact(trial, FACT_FIXED_ARRAY) >= NEARLY);
}

static bool has_piled_threads(const Trial *trial) {
    double threads = fact(trial, FACT_THREADS), pools = fact(trial, FACT_POOLS);
    return threads >= PILED_THREADS && (pools == 0 || pools >= threads / FAN);
}

static bool has_shape(const Trial *trial, GcShape shape) {
    const GcTrend *trend = situation_trend(trial->situation);
    return trend && trend->shape == shape;
}

bool trial_is_settled(const Trial *trial) {
    double goal = suspect_goal(trial->suspect);
    if (is_fixed_array(trial)) return fact(trial, FACT_FIXED_ARRAY) >= NEARLY;
    return goal > 0 && fact(trial, FACT_SIZE) >= goal * NEARLY &&
           (is_limited(trial) || !may_grow_inside(trial));
}

// ---- The state of the objects

static const char *cancelled_tasks(const Trial *trial) {
    bool is_schedule = strstr(trial->suspect->class_name, "DelayedWorkQueue") ||
                       strcmp(trial->suspect->class_name, "java.util.TaskQueue") == 0;
    if (!is_schedule || fact(trial, FACT_DEAD) < MOST) return NULL;
    return SAY("%s of a sample of the tasks are cancelled, but stay in the queue until their time comes.",
               SHARE(FACT_DEAD));
}

static const char *ended_objects(const Trial *trial) {
    if (fact(trial, FACT_DEAD) < MOST || cancelled_tasks(trial) || is_work(trial) || is_limited(trial))
        return NULL;
    return SAY("The program is done with %s of a sample of them: %s.", SHARE(FACT_DEAD),
               trial->suspect->facts.of[FACT_DEAD].subject);
}

static const char *duplicate_keys(const Trial *trial) {
    if (fact(trial, FACT_DUPLICATE_KEYS) < 0.3 || is_limited(trial)) return NULL;
    return SAY("%s of a sample of its `%s` keys have the same contents as another, so lookups do not find "
               "what is there.",
               SHARE(FACT_DUPLICATE_KEYS), CLASS(FACT_DUPLICATE_KEYS));
}

static const char *identity_keys(const Trial *trial) {
    if (fact(trial, FACT_IDENTITY_KEYS) == 0 || is_work(trial) || is_limited(trial)) return NULL;
    return SAY("Its keys are `%s`, which compares by identity, so an equal key never finds its entry.",
               CLASS(FACT_IDENTITY_KEYS));
}

static const char *pinned_weak_keys(const Trial *trial) {
    if (fact(trial, FACT_PINNED_KEYS) < MOST) return NULL;
    return SAY("%s of a sample of its weak keys are held by their own values, so their entries can never go.",
               SHARE(FACT_PINNED_KEYS));
}

static const char *stale_slots(const Trial *trial) {
    if (fact(trial, FACT_STALE_SLOTS) == 0) return NULL;
    return SAY("The array holds %s objects more than `%s` says are in use.", COUNT(FACT_STALE_SLOTS),
               MEMBER(FACT_STALE_SLOTS));
}

static const char *repeated_elements(const Trial *trial) {
    if (fact(trial, FACT_REPEATS) < NEARLY || fact(trial, FACT_SIZE) < LONG_CHAIN || is_work(trial))
        return NULL;
    return SAY("%s of a sample of its elements are the same few objects, added again and again.",
               SHARE(FACT_REPEATS));
}

static const char *finalizer_backlog(const Trial *trial) {
    const Situation *situation = trial->situation;
    Fact waiting = situation->facts->of[FACT_AWAITING_FINALIZER];
    double bytes = (double)situation->heap->summary.bytes[REACH_FINAL];
    if (waiting.value < MANY || !strstr(trial->suspect->class_name, "Finalizer")) return NULL;
    return SAY("%s objects, mostly `%s`, with %s are garbage that waits for `finalize()`.",
               text_count((uint64_t)waiting.value).text, name_simple(waiting.subject), BYTES(bytes));
}

static const char *pinned_parents(const Trial *trial) {
    if (fact(trial, FACT_PINS) < FAN || is_work(trial)) return NULL;
    return SAY(
        "Its members are views or inner objects, and most of its bytes are the %s `%s` that they keep alive.",
        COUNT(FACT_PINS), CLASS(FACT_PINS));
}

static const char *no_consumer(const Trial *trial) {
    if (fact(trial, FACT_NO_CONSUMER) == 0 || is_work(trial) || is_limited(trial)) return NULL;
    return SAY("It is a queue between threads, and no thread is left that would take from it.");
}

static const char *periodic_tasks(const Trial *trial) {
    if (fact(trial, FACT_PERIODIC_TASKS) < MOST || fact(trial, FACT_SIZE) < MANY) return NULL;
    return SAY("%s tasks are scheduled to repeat for ever, and none was cancelled.", COUNT(FACT_SIZE));
}

static const char *redefined_classes(const Trial *trial) {
    Fact copies = trial->situation->facts->of[FACT_REDEFINED_CLASSES];
    if (trial->suspect->area != AREA_METASPACE || copies.value < MANY_COPIES ||
        copies.value < fact(trial, FACT_AMOUNT) / 2 || is_work(trial))
        return NULL;
    return SAY("%s classes are copies of another, each defined again by a loader such as `%s`.",
               text_count((uint64_t)copies.value).text, CLASS(FACT_AMOUNT));
}

static const char *spent_classes(const Trial *trial) {
    Fact spent = trial->situation->facts->of[FACT_SPENT_CLASSES];
    if (trial->suspect->area != AREA_METASPACE || spent.value < fmax(MANY, fact(trial, FACT_AMOUNT) * MOST) ||
        is_work(trial) || redefined_classes(trial))
        return NULL;
    return SAY("%s generated classes like `%s` have no instance, but last as long as their loader.",
               text_count((uint64_t)spent.value).text, name_simple(spent.subject));
}

// ---- The owner

static double members_of(const Trial *trial) {
    return fmax(fact(trial, FACT_CONTENTS), fact(trial, FACT_GROUP));
}

static const char *lasting_owner(const Trial *trial) {
    if (is_work(trial) || is_limited(trial) || trial->suspect->area == AREA_THREADS ||
        trial->suspect->tenure == TENURE_OTHER)
        return NULL;
    if (trial->suspect->tenure == TENURE_STATIC)
        return SAY("`%s` lives as long as its class, and no bound on it was found.", owner(trial));
    return SAY("`%s` lives as long as its thread, and no bound on it was found.", owner(trial));
}

static const char *piled_up(const Trial *trial) {
    double members = members_of(trial);
    bool keeps_growing = members >= FAN * fmax(fact(trial, FACT_THREADS), 1) ||
                         (trial->situation->was_growing && members <= 1);
    if (!trial->situation->ran_out || !keeps_growing || !lasting_owner(trial) || trial_is_settled(trial) ||
        trial->suspect->area == AREA_METASPACE)
        return NULL;
    return SAY("It grew until memory ran out, and it is no part of a call in progress.");
}

// A job that is written in `main` and a loop that never ends keep their locals alike.
static const char *in_main_loop(const Trial *trial) {
    if (!is_work(trial) || fact(trial, FACT_IN_LASTING_FRAME) == 0 || fact(trial, FACT_IN_HAND) > 0 ||
        fact(trial, FACT_THREADS) >= MANY_THREADS || members_of(trial) < FAN || is_limited(trial))
        return NULL;
    return SAY("`%s` runs as long as its thread, and may be a loop that never returns.", owner(trial));
}

static const char *pool_thread_local(const Trial *trial) {
    if (trial->suspect->tenure != TENURE_THREAD_LOCAL || fact(trial, FACT_POOLS) == 0 || is_limited(trial) ||
        members_of(trial) < FAN * fmax(fact(trial, FACT_THREADS), 1))
        return NULL;
    return SAY("It is in a ThreadLocal of a pool's threads, which outlive the tasks that filled it.");
}

static const char *idle_threads(const Trial *trial) {
    if (!has_piled_threads(trial) || fact(trial, FACT_IN_IDLE_THREAD) < MOST) return NULL;
    if (fact(trial, FACT_POOLS) > 0)
        return SAY("%s threads wait for work in pools that were never shut down.", COUNT(FACT_THREADS));
    return SAY("%s like threads, in no pool, wait for work that does not come.", COUNT(FACT_THREADS));
}

static const char *threads_accumulate(const Trial *trial) {
    const GcRun *run = trial->situation->run;
    bool is_gradual = (run && run->floor.shape == GC_SHAPE_CLIMB && run->floor.rise_survival < 0.5) ||
                      trial->suspect->area == AREA_THREADS;
    if (!has_piled_threads(trial) || !is_gradual || idle_threads(trial)) return NULL;
    return SAY("%s like threads have been started one after another, and none has ended.",
               COUNT(FACT_THREADS));
}

static const char *listener_list(const Trial *trial) {
    const char *contents = trial->suspect->facts.of[FACT_CONTENTS].subject,
               *field = strrchr(trial->suspect->owner, '.');
    bool is_of_listeners = (field && name_has_word(field, LISTENER_WORDS)) ||
                           name_has_word(name_simple(contents), LISTENER_WORDS);
    if (!is_of_listeners || fact(trial, FACT_CONTENTS) < MANY / 4.0 || is_work(trial)) return NULL;
    return SAY("%s listeners are registered, which is far more than a program uses at once.",
               COUNT(FACT_CONTENTS));
}

static const char *known_site(const Trial *trial) {
    if (!is_known_site(trial)) return NULL;
    return SAY("The JDK adds to `%s` on each call and does not take from it by itself.", MEMBER(FACT_SITE));
}

static const char *history_chain(const Trial *trial) {
    if (fact(trial, FACT_LINKED) < LONG_CHAIN || fact(trial, FACT_ONE_WAY) == 0 || !lasting_owner(trial))
        return NULL;
    return SAY("Each of %s objects keeps the next through `%s`, so the first keeps them all.",
               COUNT(FACT_LINKED), MEMBER(FACT_ONE_WAY));
}

static const char *past_its_bound(const Trial *trial) {
    if (fact(trial, FACT_BOUND_PASSED) == 0 || is_work(trial)) return NULL;
    return SAY("It has %s entries, although `%s` is %s.", COUNT(FACT_SIZE), MEMBER(FACT_BOUND_PASSED),
               COUNT(FACT_BOUND_PASSED));
}

// ---- Signs that it is needed

static const char *in_a_frame(const Trial *trial) {
    if (!is_work(trial) || threads_accumulate(trial) || fact(trial, FACT_REQUEST) > 0) return NULL;
    if (fact(trial, FACT_IN_HAND) > 0)
        return SAY("It belongs to the call in progress, which `%s` points to.", MEMBER(FACT_IN_HAND));
    return SAY("Only a call in progress holds it, and it goes when that call returns.");
}

static const char *in_failing_call(const Trial *trial) {
    if (!in_a_frame(trial) || fact(trial, FACT_IN_FAILING_THREAD) == 0 ||
        fact(trial, FACT_IN_LASTING_FRAME) > 0)
        return NULL;
    return SAY("That call is one piece of work, in the thread that ran out.");
}

static const char *many_at_once(const Trial *trial) {
    if (!in_a_frame(trial) || fact(trial, FACT_THREADS) < MANY_THREADS || in_failing_call(trial)) return NULL;
    return SAY("%s threads are doing the same work at once, with %s each.", COUNT(FACT_THREADS),
               BYTES((double)trial->suspect->retained / fact(trial, FACT_THREADS)));
}

static const char *one_request(const Trial *trial) {
    const Situation *situation = trial->situation;
    if (fact(trial, FACT_REQUEST) == 0) return NULL;
    return SAY("%s was free when `%s` failed, so it asked for one object too large for that.",
               BYTES(situation->heap_limit - situation->firm_bytes), owner(trial));
}

static const char *nearly_empty(const Trial *trial) {
    // Without a log, running out of metaspace looks the same.
    bool may_be_metaspace =
        !trial->situation->run && trial->situation->facts->of[FACT_UNLOADABLE_CLASSES].value >= MANY;
    if (fact(trial, FACT_REQUEST) == 0 || situation_fullness(trial->situation) > 0.25 || may_be_metaspace)
        return NULL;
    return SAY("All that is reachable fills only %s of the heap.",
               text_percent(situation_fullness(trial->situation)).text);
}

static const char *within_bound(const Trial *trial) {
    if (fact(trial, FACT_BOUND) == 0) return NULL;
    if (trial_is_settled(trial))
        return SAY("It has %s entries, which is the bound that `%s` sets.", COUNT(FACT_SIZE),
                   MEMBER(FACT_BOUND));
    return SAY("It has %s entries, and `%s` allows %s.", COUNT(FACT_SIZE), MEMBER(FACT_BOUND),
               COUNT(FACT_BOUND));
}

static const char *evicts(const Trial *trial) {
    return fact(trial, FACT_EVICTS) > 0 ? SAY("It is a LinkedHashMap built to drop its eldest entries.")
                                        : NULL;
}

static const char *known_count(const Trial *trial) {
    bool is_reached = fact(trial, FACT_SIZE) >= fact(trial, FACT_KNOWN_COUNT) * NEARLY;
    if (fact(trial, FACT_KNOWN_COUNT) == 0 || is_limited(trial) || is_fixed_array(trial) ||
        (is_reached && may_grow_inside(trial)))
        return NULL;
    return SAY("It has %s entries, and the constant `%s` beside it is %s.", COUNT(FACT_SIZE),
               MEMBER(FACT_KNOWN_COUNT), COUNT(FACT_KNOWN_COUNT));
}

static const char *fixed_array(const Trial *trial) {
    if (!is_fixed_array(trial) || is_work(trial)) return NULL;
    return SAY("It is an array of fixed length, and %s of its slots are filled.", SHARE(FACT_FIXED_ARRAY));
}

static const char *distinct_classes(const Trial *trial) {
    double copies = trial->situation->facts->of[FACT_REDEFINED_CLASSES].value,
           loaders = (double)trial->situation->heap->summary.loaders;
    if (trial->suspect->area != AREA_METASPACE || fmax(copies, loaders) > fact(trial, FACT_AMOUNT) / FAN ||
        spent_classes(trial))
        return NULL;
    return SAY("Its classes all differ and have few loaders, so none was defined again.");
}

static const char *being_initialized(const Trial *trial) {
    if (fact(trial, FACT_BEING_INITIALIZED) == 0) return NULL;
    return SAY("It was being filled once, by the initializer `%s`.", MEMBER(FACT_BEING_INITIALIZED));
}

static const char *being_loaded(const Trial *trial) {
    if (fact(trial, FACT_BEING_LOADED) == 0 || being_initialized(trial)) return NULL;
    return SAY("Memory ran out in `%s`, which by its name loads it.", MEMBER(FACT_BEING_LOADED));
}

static const char *few_and_large(const Trial *trial) {
    if (!trial->situation->ran_out || !lasting_owner(trial) || piled_up(trial) ||
        members_of(trial) >= FAN / 2.0 || trial->suspect->area == AREA_METASPACE)
        return NULL;
    return SAY("It is a few large objects, and nothing piles up in it.");
}

static const char *one_per_thread(const Trial *trial) {
    if (trial->suspect->tenure != TENURE_THREAD_LOCAL || fact(trial, FACT_THREADS) < MANY_THREADS ||
        fact(trial, FACT_POOLS) == 0 || has_piled_threads(trial) || pool_thread_local(trial))
        return NULL;
    return SAY("Each of a pool's %s threads keeps one, so the pool's size limits them.", COUNT(FACT_THREADS));
}

static const char *reclaimable(const Trial *trial) {
    if (trial->situation->ran_out || fact(trial, FACT_RECLAIMABLE) < MOST * (double)trial->suspect->retained)
        return NULL;
    return SAY(
        "%s of it is held only softly or weakly, and the collector takes that back when it needs room.",
        BYTES(fact(trial, FACT_RECLAIMABLE)));
}

// ---- The GC log

static const char *floor_climbs(const Trial *trial) {
    const GcTrend *trend = situation_trend(trial->situation);
    if (!has_shape(trial, GC_SHAPE_CLIMB) || (is_work(trial) && !in_main_loop(trial)) || is_limited(trial))
        return NULL;
    return SAY("In the GC log, what survives collection climbs from %s to %s over %s of the run.",
               BYTES((double)trend->base), BYTES((double)trend->end), text_percent(trend->rise_share).text);
}

static const char *still_climbing(const Trial *trial) {
    if (!floor_climbs(trial) || trial->situation->ran_out) return NULL;
    double left = situation_trend(trial->situation)->time_left;
    return left > 0 ? SAY("It shows no sign of levelling off, and at this rate would be full in %s.",
                          text_duration(left).text)
                    : SAY("It shows no sign of levelling off.");
}

static const char *slow_drip(const Trial *trial) {
    const GcTrend *trend = situation_trend(trial->situation);
    if (!floor_climbs(trial) || !(trend->rise_survival < 0.12)) return NULL;
    return SAY("Only %s of what was allocated stayed, as when each piece of work leaves a little behind.",
               text_percent(trend->rise_survival).text);
}

static const char *long_climb(const Trial *trial) {
    const GcRun *run = trial->situation->run;
    double seconds =
        floor_climbs(trial) && run->timed ? run->end - situation_trend(trial->situation)->rise_time : 0;
    return seconds >= LONG_CLIMB_SECONDS
               ? SAY("The climb went on for %s, longer than any start-up.", text_duration(seconds).text)
               : NULL;
}

static const char *bulk_fill(const Trial *trial) {
    const GcTrend *trend = situation_trend(trial->situation);
    if (!has_shape(trial, GC_SHAPE_CLIMB) || !(trend->rise_survival >= 0.5) || still_climbing(trial) ||
        long_climb(trial))
        return NULL;
    return SAY("In the GC log, %s of what was allocated stayed, as when data is loaded.",
               text_percent(trend->rise_survival).text);
}

static const char *level_floor(const Trial *trial) {
    // A full heap cannot rise further, whatever fills it.
    if (!has_shape(trial, GC_SHAPE_PLATEAU) || (trial->situation->ran_out && fact(trial, FACT_REQUEST) == 0))
        return NULL;
    return SAY("In the GC log, what survives collection has levelled off, at %s.",
               BYTES((double)situation_trend(trial->situation)->end));
}

static const char *fell_before(const Trial *trial) {
    const GcTrend *trend = situation_trend(trial->situation);
    // Under a climb, one fall may be the end of a start-up.
    if (!trend || trend->recoveries < (trend->shape == GC_SHAPE_PLATEAU ? 1 : 2) || level_floor(trial))
        return NULL;
    return SAY("In the GC log, what survives collection has been about as high before and fallen by half, as "
               "when a batch ends.");
}

static const char *sudden_rise(const Trial *trial) {
    const GcTrend *trend = situation_trend(trial->situation);
    if (!has_shape(trial, GC_SHAPE_SPIKE)) return NULL;
    return SAY("In the GC log, what survives collection stays near %s and only rises, to %s, in the last %s "
               "of the run.",
               BYTES((double)trend->base), BYTES((double)trend->end), text_percent(trend->rise_share).text);
}

// ---- Queues

static bool is_backlog(const Trial *trial) {
    return (fact(trial, FACT_PENDING_TASKS) > 0 || fact(trial, FACT_HANDOVER) > 0) &&
           fact(trial, FACT_DEAD) < MOST;
}

// A burst drains, given room. A queue that gains all through ordinary work outgrows any heap.
static const char *falls_behind(const Trial *trial) {
    if (!is_backlog(trial) || !(slow_drip(trial) || long_climb(trial))) return NULL;
    return SAY("It is a queue of %s items that grew steadily, not in a burst: its consumers do not keep up.",
               COUNT(FACT_SIZE));
}

static const char *task_backlog(const Trial *trial) {
    if (!is_backlog(trial) || fact(trial, FACT_PENDING_TASKS) == 0 || falls_behind(trial)) return NULL;
    return SAY("These are %s tasks that an executor has yet to run: they come faster than it works.",
               COUNT(FACT_SIZE));
}

static const char *queue_backlog(const Trial *trial) {
    if (!is_backlog(trial) || fact(trial, FACT_HANDOVER) == 0 || falls_behind(trial)) return NULL;
    return SAY("It is a queue between threads, so its %s items may yet be taken.", COUNT(FACT_SIZE));
}

// ---- The baseline

static ShortText amount_text(const Trial *trial, double amount) {
    return trial->suspect->area == AREA_METASPACE ? text_count((uint64_t)amount)
                                                  : text_bytes((uint64_t)amount);
}

static const char *grew(const Trial *trial) {
    if (!trial->has_baseline || trial->now < trial->before * 1.1 || is_work(trial) || is_limited(trial))
        return NULL;
    return SAY("Since the baseline it has grown from %s to %s.", amount_text(trial, trial->before).text,
               amount_text(trial, trial->now).text);
}

static const char *did_not_grow(const Trial *trial) {
    if (!trial->has_baseline || trial->now >= trial->before * 1.02) return NULL;
    return SAY("It has not grown since the baseline, where it held %s.",
               amount_text(trial, trial->before).text);
}

// ---- The objects' history

static bool may_be_loading(const Trial *trial) {
    return fact(trial, FACT_BEING_INITIALIZED) > 0 || fact(trial, FACT_BEING_LOADED) > 0 ||
           known_count(trial) || bulk_fill(trial);
}

static const char *gone_unused(const Trial *trial) {
    if (fact(trial, FACT_IDLE) < MOST || fact(trial, FACT_BIRTHS) < NEARLY || !lasting_owner(trial) ||
        may_be_loading(trial) || is_backlog(trial) || reclaimable(trial))
        return NULL;
    return SAY("%s It has been added to all the while.",
               biography_idle_text(trial->suspect, trial->situation->facts, trial->arena));
}

static const char *still_used(const Trial *trial) {
    // Adding to a buffer is a use of it too.
    bool has_finished_members = fact(trial, FACT_CONTENTS) >= FAN && !may_grow_inside(trial);
    if (fact(trial, FACT_REUSED) < MOST || !has_finished_members || listener_list(trial) ||
        periodic_tasks(trial))
        return NULL;
    return SAY("%s of its contents were used in the last %s collections, long after they were made.",
               SHARE(FACT_REUSED), COUNT(FACT_IDLE_LIMIT));
}

#define RULE(rule, its_side, its_points)                                                                     \
    .name = #rule, .observe = (rule), .side = (its_side), .points = (its_points)

// clang-format off
const Rule RULES[] = {
    {RULE(ended_objects, SIDE_LEAK, 5),
     .advice = "Take each entry out of @ when it is closed, cancelled or complete."},
    {RULE(cancelled_tasks, SIDE_LEAK, 5), .advice = "Call `setRemoveOnCancelPolicy(true)` on the executor of @, or `purge()` it now and then."},
    {RULE(duplicate_keys, SIDE_LEAK, 6),
     .advice = "Give the keys of @ an `equals` and a `hashCode`, and do not change a key once it is in."},
    {RULE(identity_keys, SIDE_LEAK, 3), .advice = "Key @ by a value, such as a String or a ByteBuffer."},
    {RULE(pinned_weak_keys, SIDE_LEAK, 6),
     .advice = "Keep the values of @ from pointing to their keys, or let them do so through a WeakReference."},
    {RULE(stale_slots, SIDE_LEAK, 6), .advice = "Set a slot of @ to null when its element is removed."},
    {RULE(repeated_elements, SIDE_LEAK, 2), .advice = "Add to @ once, not on every call."},
    {RULE(finalizer_backlog, SIDE_LEAK, 4),
     .advice = "Replace that `finalize()` with `close()` or a Cleaner, and see what the Finalizer thread is stuck in "
               "with `heapsift threads`."},
    {RULE(pinned_parents, SIDE_LEAK, 2), .advice = "Put copies in @, or objects of a static class, which keep nothing else."},
    {RULE(no_consumer, SIDE_LEAK, 2), .advice = "Find why the consumer of @ ended, and give the queue a bound."},
    {RULE(periodic_tasks, SIDE_LEAK, 3), .advice = "Cancel each repeating task in @ when its purpose ends."},
    {RULE(redefined_classes, SIDE_LEAK, 3),
     .advice = "Take the old versions out of @: one object, class or thread keeps its whole loader."},
    {RULE(spent_classes, SIDE_LEAK, 3),
     .advice = "Generate each class once and reuse it, or define it in a loader of its own in place of @."},
    {RULE(idle_threads, SIDE_LEAK, 5),
     .advice = "End these threads when their work is over (interrupt them, or shut their executor down), or share one pool."},
    {RULE(threads_accumulate, SIDE_LEAK, 3), .advice = "Let these threads end: give their wait a timeout, or use a bounded pool."},
    {RULE(pool_thread_local, SIDE_LEAK, 3), .advice = "Call `remove()` on # in a `finally` block at the end of each task."},
    {RULE(known_site, SIDE_LEAK, 3),
     .advice = "Undo each such call (remove the hook, `reset()` the stream, delete the file yourself), or stop making it."},
    {RULE(listener_list, SIDE_LEAK, 2), .advice = "Take each listener off @ when its owner is closed."},
    {RULE(history_chain, SIDE_LEAK, 2), .advice = "Cut the chain that starts at @ after the few steps that are needed."},
    {RULE(falls_behind, SIDE_LEAK, 1), .is_from_log = true,
     .advice = "Give the queue of @ a bound, so that producers wait, and find why its consumers are too slow."},
    {RULE(past_its_bound, SIDE_LEAK, 1)},
    {RULE(lasting_owner, SIDE_LEAK, 1),
     .advice = "Remove entries from @ once they have served, or give it a bound or an expiry."},
    {RULE(piled_up, SIDE_LEAK, 1)},
    {RULE(in_main_loop, SIDE_LEAK, 1), .advice = "Let the loop in @ drop what it has finished with."},
    {RULE(floor_climbs, SIDE_LEAK, 1), .is_from_log = true},
    {RULE(still_climbing, SIDE_LEAK, 1), .is_from_log = true},
    {RULE(slow_drip, SIDE_LEAK, 1), .is_from_log = true},
    {RULE(long_climb, SIDE_LEAK, 2), .is_from_log = true},
    {RULE(grew, SIDE_LEAK, 3)},
    {RULE(gone_unused, SIDE_LEAK, 2), .is_from_history = true},

    {RULE(one_request, SIDE_NEEDED, 3),
     .advice = "Limit the size that @ accepts, or process its input in parts."},
    {RULE(nearly_empty, SIDE_NEEDED, 4)},
    {RULE(in_a_frame, SIDE_NEEDED, 3), .advice = "Make @ hold less at once: stream its data, or work in batches."},
    {RULE(in_failing_call, SIDE_NEEDED, 2)},
    {RULE(many_at_once, SIDE_NEEDED, 2)},
    {RULE(within_bound, SIDE_NEEDED, 4), .advice = "Lower the bound of @ to what fits."},
    {RULE(evicts, SIDE_NEEDED, 2), .advice = "Lower the bound of @ to what fits."},
    {RULE(known_count, SIDE_NEEDED, 2), .advice = "Load @ on demand, or store it more compactly."},
    {RULE(fixed_array, SIDE_NEEDED, 3), .advice = "Make @ shorter, or fill it on demand."},
    {RULE(distinct_classes, SIDE_NEEDED, 3), .advice = "Define the classes of @ on demand, or share them."},
    {RULE(being_initialized, SIDE_NEEDED, 6), .advice = "Load @ on demand, or store it more compactly."},
    {RULE(being_loaded, SIDE_NEEDED, 2), .advice = "Load @ on demand, or store it more compactly."},
    {RULE(task_backlog, SIDE_NEEDED, 4), .advice = "Give the queue of @ a bound, so that submitting waits for the workers."},
    {RULE(queue_backlog, SIDE_NEEDED, 4), .advice = "Give @ a bound, so that producers wait for its consumers."},
    {RULE(few_and_large, SIDE_NEEDED, 2), .advice = "Make what @ holds smaller, or work on a part of it at a time."},
    {RULE(one_per_thread, SIDE_NEEDED, 3), .advice = "Use fewer threads, or keep less in @."},
    {RULE(reclaimable, SIDE_NEEDED, 5)},
    {RULE(bulk_fill, SIDE_NEEDED, 2), .is_from_log = true},
    {RULE(fell_before, SIDE_NEEDED, 3), .is_from_log = true},
    {RULE(sudden_rise, SIDE_NEEDED, 4), .is_from_log = true},
    {RULE(level_floor, SIDE_NEEDED, 5), .is_from_log = true},
    {RULE(did_not_grow, SIDE_NEEDED, 4)},
    {RULE(still_used, SIDE_NEEDED, 2), .is_from_history = true},
};
// clang-format on

const size_t RULE_COUNT = COUNT_OF(RULES);
_Static_assert(COUNT_OF(RULES) <= MOST_RULES, "a verdict has room for every rule");
