// Each rule on the least that makes it hold, from observations to the verdict, with no dump.
#include "analyzer/diagnose/advice.h"
#include "analyzer/diagnose/derive.h"
#include "analyzer/diagnose/verdict.h"
#include "analyzer/ownership/links.h"
#include "tests/support/unit.h"

#include <math.h>
#include <string.h>

#define MB (1024.0 * 1024)

typedef struct {
    ObservationId id;
    double value;
} Seen;

typedef enum {
    NO_LOG,
    CLIMB,
    SLOW_CLIMB,
    LONG_CLIMB,
    STEEP_CLIMB,
    PLATEAU,
    SPIKE,
    SAWTOOTH,
    PEAKS_OF_GARBAGE,
    NO_SHAPE
} Log;

// It starts as 50 MB in a static field of the application, in a JVM of 100 MB that ran out of heap.
typedef struct {
    const char *rule;
    Seen seen[5], of_dump[2];
    Lifetime lifetime;
    Area area;
    bool has_room;
    Log log;
    double growth;     // the size now over that in a baseline; 0 for no baseline
    TrendShape series; // of ten points in an hour
    double free_bytes;
    double others_gain; // since the baseline
    bool ends_in_thrash;
    // With this as well, the rule must not hold.
    Seen spoiler;
} Case;

#define IN_FRAME .lifetime = LIFETIME_FRAME
#define MEMBERS                                                                                              \
    {SEEN_CONTENTS, 5000}, {                                                                                 \
        SEEN_SIZE, 5000                                                                                      \
    }
#define BOUNDED .spoiler = {SEEN_KNOWN_BOUND, 9000}
#define CLASSES                                                                                              \
    { SEEN_AMOUNT, 1000 }

// clang-format off
static const Case CASES[] = {
    {"outlived", .seen = {{SEEN_NEVER_KEPT, 1}}, .has_room = true},
    {"stopped_loaders", .seen = {{SEEN_STOPPED_LOADERS, 1}, {SEEN_WHOLE, 1}}},
    {"known_leak", .seen = {{SEEN_CAUSE_LEAK, 2}}},
    {"known_site", .seen = {{SEEN_CAUSE_LEAK, 1}}, BOUNDED},
    {"never_evicts", .seen = {{SEEN_CAUSE_LEAK, 0.5}, {SEEN_FILLED_BEFORE, 0.4}, {SEEN_FILLED_AFTER, 0}}, BOUNDED},
    {"ended_objects", .seen = {{SEEN_ENDED, 0.6}}, BOUNDED},
    {"seemingly_ended", .seen = {{SEEN_SEEMS_ENDED, 0.6}}, .spoiler = {SEEN_BOUND, 9000}},
    {"cancelled_tasks", .seen = {{SEEN_ENDED, 0.9}, {SEEN_SCHEDULE, 1}}, .spoiler = {SEEN_ENDED, 0.5}},
    {"duplicate_keys", .seen = {{SEEN_DUPLICATE_KEYS, 0.3}}, BOUNDED},
    {"identity_keys", .seen = {{SEEN_IDENTITY_KEYS, 1}}, BOUNDED},
    {"pinned_weak_keys", .seen = {{SEEN_PINNED_KEYS, 0.6}}},
    {"stale_slots", .seen = {{SEEN_STALE_SLOTS, 900}}},
    {"repeated_elements", .seen = {{SEEN_REPEATS, 0.99}, MEMBERS}, .spoiler = {SEEN_SIZE, 20}},
    {"finalizer_backlog", .seen = {{SEEN_FINALIZER_QUEUE, 1}}, .of_dump = {{SEEN_AWAITING_FINALIZER, 100}}},
    {"pinned_parents", .seen = {{SEEN_PINS, 16}}},
    {"no_consumer", .seen = {{SEEN_NO_CONSUMER, 1}}, BOUNDED},
    {"periodic_tasks", .seen = {{SEEN_PERIODIC_TASKS, 1}, MEMBERS}, .spoiler = {SEEN_SIZE, 20}},
    {"redefined_classes", .seen = {CLASSES}, .of_dump = {{SEEN_REDEFINED_CLASSES, 900}}, .area = AREA_METASPACE},
    {"spent_classes", .seen = {CLASSES}, .of_dump = {{SEEN_SPENT_CLASSES, 900}}, .area = AREA_METASPACE},
    {"idle_threads", .seen = {{SEEN_THREADS, 50}, {SEEN_IN_IDLE_THREAD, 1}}, .spoiler = {SEEN_POOLS, 1}},
    {"threads_accumulate", .seen = {{SEEN_THREADS, 300}, {SEEN_THREAD_GROUP, 300}, {SEEN_WHOLE, 1}}, .spoiler = {SEEN_POOLS, 1}},
    {"pool_thread_local", .seen = {{SEEN_POOLS, 1}, MEMBERS}, .lifetime = LIFETIME_THREAD_LOCAL, .spoiler = {SEEN_CONTENTS, 3}},
    {"listener_list", .seen = {{SEEN_LISTENERS, 1}, MEMBERS}, .spoiler = {SEEN_CONTENTS, 10}},
    {"history_chain", .seen = {{SEEN_LINKED, 1000}, {SEEN_ONE_WAY, 1}}, BOUNDED},
    {"past_its_bound", .seen = {{SEEN_BOUND_PASSED, 100}, MEMBERS}},
    {"lasting_owner", .seen = {MEMBERS}, BOUNDED},
    {"piled_up", .seen = {MEMBERS}, .spoiler = {SEEN_FILLED_AFTER, 0.3}},
    {"in_main_loop", .seen = {{SEEN_IN_LASTING_FRAME, 1}, MEMBERS}, IN_FRAME, BOUNDED},
    {"outside_the_heap", .seen = {{SEEN_AMOUNT, 500 * MB}}, .of_dump = {{SEEN_ZLIB_USED, 500 * MB}}, .area = AREA_NATIVE, .has_room = true},
    {"came_later", .seen = {{SEEN_FILLED_BEFORE, 0.4}, {SEEN_FILLED_AFTER, 0}}, .spoiler = {SEEN_FILLED_AFTER, 0.2}},
    {"came_with_the_work", .seen = {{SEEN_FILLED_BEFORE, 0.4}, {SEEN_FILLED_AFTER, 0}, {SEEN_AFTER_WORKERS, 0.9}, {SEEN_CONTENTS, 5000}}, .has_room = true,
     .spoiler = {SEEN_CHANGES, 10}},
    {"still_added_to", .seen = {{SEEN_NEWEST_AGE, 1}, {SEEN_OLDEST_AGE, 600}}, .has_room = true, .spoiler = {SEEN_NEWEST_AGE, 500}},
    {"only_added_to", .seen = {{SEEN_NEWEST_AGE, 1}, {SEEN_OLDEST_AGE, 600}, {SEEN_CHANGES, 1}}, .spoiler = {SEEN_CHANGES, 2}},
    {"floor_climbs", .seen = {MEMBERS}, .log = CLIMB, BOUNDED},
    {"still_climbing", .seen = {MEMBERS}, .log = CLIMB, .has_room = true, BOUNDED},
    {"slow_drip", .seen = {MEMBERS}, .log = SLOW_CLIMB, .spoiler = {SEEN_FILLED_AFTER, 0.3}},
    {"long_climb", .seen = {MEMBERS}, .log = LONG_CLIMB, BOUNDED},
    {"falls_behind", .seen = {{SEEN_PENDING_TASKS, 1}}, .log = SLOW_CLIMB, BOUNDED},
    {"consumers_fall_behind", .seen = {{SEEN_HANDOVER, 1}}, .log = SLOW_CLIMB, BOUNDED},
    {"grew", .seen = {MEMBERS}, .growth = 1.2, .has_room = true, BOUNDED},
    {"grew_much", .seen = {MEMBERS}, .growth = 2, .has_room = true, .spoiler = {SEEN_BOUND, 9000}},
    {"grew_to_the_end", .seen = {MEMBERS}, .growth = 2, .spoiler = {SEEN_BEING_LOADED, 1}},
    {"keeps_growing", .seen = {MEMBERS}, .series = TREND_CLIMB, .has_room = true, .spoiler = {SEEN_BOUND, 9000}},
    {"never_slows", .seen = {MEMBERS}, .series = TREND_CLIMB, .has_room = true, .spoiler = {SEEN_KNOWN_BOUND, 9000}},
    {"grew_for_long", .seen = {MEMBERS}, .series = TREND_CLIMB, .has_room = true, .spoiler = {SEEN_EVICTS, 2}},
    {"rose", .seen = {MEMBERS}, .series = TREND_ROSE, .has_room = true, .spoiler = {SEEN_KNOWN_BOUND, 9000}},
    {"gone_unused", .seen = {{SEEN_IDLE, 0.9}, {SEEN_BIRTHS, 1}}, .spoiler = {SEEN_BIRTHS, 0.2}},

    {"known_need", .seen = {{SEEN_CAUSE_NEEDED, 2}}},
    {"known_use", .seen = {{SEEN_CAUSE_NEEDED, 1}}, .spoiler = {SEEN_ENDED, 1}},
    {"one_request", .seen = {{SEEN_REQUEST, 40 * MB}}, IN_FRAME, .free_bytes = 40 * MB},
    {"nearly_empty", .seen = {{SEEN_REQUEST, 90 * MB}}, IN_FRAME, .free_bytes = 90 * MB},
    {"in_a_frame", .seen = {MEMBERS}, IN_FRAME, .spoiler = {SEEN_IN_ENDLESS_TASK, 1}},
    {"in_failing_call", .seen = {{SEEN_IN_FAILING_THREAD, 1}}, IN_FRAME, .spoiler = {SEEN_IN_LASTING_FRAME, 1}},
    {"many_at_once", .seen = {{SEEN_THREADS, 4}}, IN_FRAME, .spoiler = {SEEN_THREADS, 3}},
    {"within_bound", .seen = {{SEEN_KNOWN_BOUND, 9000}, MEMBERS}},
    {"at_its_bound", .seen = {{SEEN_BOUND, 5000}, MEMBERS}, .spoiler = {SEEN_BOUND, 9000}},
    {"evicts", .seen = {{SEEN_EVICTS, 1}, {SEEN_BOUND, 9000}, MEMBERS}, .spoiler = {SEEN_BOUND, 0}},
    {"named_bound", .seen = {{SEEN_BOUND, 9000}, MEMBERS}},
    {"may_evict", .seen = {{SEEN_EVICTS, 2}}, .spoiler = {SEEN_EVICTS, 1}},
    {"round_number", .seen = {{SEEN_ROUND_NUMBER, 20000}, MEMBERS}, BOUNDED},
    {"known_count", .seen = {{SEEN_KNOWN_COUNT, 20000}, MEMBERS}, BOUNDED},
    {"fixed_array", .seen = {{SEEN_FIXED_ARRAY, 0.5}}, .spoiler = {SEEN_NESTED, 100}},
    {"distinct_classes", .seen = {CLASSES}, .area = AREA_METASPACE},
    {"being_initialized", .seen = {{SEEN_BEING_INITIALIZED, 1}}, .spoiler = {SEEN_STOPPED_LOADERS, 5}},
    {"being_loaded", .seen = {{SEEN_BEING_LOADED, 1}}, .spoiler = {SEEN_BEING_INITIALIZED, 1}},
    {"task_backlog", .seen = {{SEEN_PENDING_TASKS, 1}}, .spoiler = {SEEN_ENDED, 1}},
    {"queue_backlog", .seen = {{SEEN_HANDOVER, 1}}, .spoiler = {SEEN_ENDED, 1}},
    {"few_and_large", .seen = {{SEEN_CONTENTS, 3}}, .spoiler = {SEEN_CONTENTS, 8}},
    {"one_per_thread", .seen = {{SEEN_THREADS, 8}, {SEEN_POOLS, 1}, {SEEN_GROUP, 8}}, .lifetime = LIFETIME_THREAD_LOCAL,
     .spoiler = {SEEN_CONTENTS, 5000}},
    {"threads_on_call", .seen = {{SEEN_THREADS, 50}, {SEEN_IN_IDLE_THREAD, 1}, {SEEN_BLOCKER_KEPT, 1}}, .has_room = true,
     .spoiler = {SEEN_BLOCKER_KEPT, 0.5}},
    {"one_per_call", .seen = {{SEEN_CONTENTS, 40}}, .of_dump = {{SEEN_BUSY_THREADS, 42}}, .spoiler = {SEEN_CONTENTS, 400}},
    {"reclaimable", .seen = {{SEEN_RECLAIMABLE, 45 * MB}}, .has_room = true, .spoiler = {SEEN_RECLAIMABLE, MB}},
    {"from_the_start", .seen = {{SEEN_FILLED_AFTER, 0.3}}, .spoiler = {SEEN_ENDED, 1}},
    {"stopped_growing", .seen = {{SEEN_FILLED_AFTER, 0.3}, {SEEN_FILLED_BEFORE, 0.3}}, .spoiler = {SEEN_FILLED_BEFORE, 0}},
    {"bulk_fill", .seen = {MEMBERS}, .log = STEEP_CLIMB},
    {"fell_before", .seen = {MEMBERS}, .log = SAWTOOTH, .spoiler = {SEEN_ENDED, 1}},
    {"sudden_rise", .seen = {MEMBERS}, .log = SPIKE, .spoiler = {SEEN_CAUSE_LEAK, 1}},
    {"level_floor", .seen = {MEMBERS}, .log = PLATEAU, .has_room = true, .spoiler = {SEEN_NEVER_KEPT, 1}},
    {"did_not_grow", .seen = {MEMBERS}, .growth = 1.01, .spoiler = {SEEN_NEVER_KEPT, 1}},
    {"barely_grew", .seen = {MEMBERS}, .growth = 1.03},
    {"stays_level", .seen = {MEMBERS}, .series = TREND_LEVEL, .has_room = true, .spoiler = {SEEN_NEVER_KEPT, 1}},
    {"level_for_long", .seen = {MEMBERS}, .series = TREND_SETTLED, .has_room = true, .spoiler = {SEEN_ENDED, 1}},
    {"slows_down", .seen = {MEMBERS}, .series = TREND_SLOWING, .has_room = true, .spoiler = {SEEN_ENDED, 1}},
    {"still_used", .seen = {{SEEN_REUSED, 0.9}, MEMBERS}, .spoiler = {SEEN_LISTENERS, 1}},
};
// clang-format on

typedef struct {
    Observations of_dump;
    GcRun run;
    Situation situation;
    Suspect suspects[2];
    Candidate candidates[2];
    Arena arena;
    Verdict verdict;
} World;

static void apply(Observations *observations, const Seen *seen, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (seen[i].id != 0) observe(observations, seen[i].id, seen[i].value, "com.acme.Shop.named");
}

static GcRun make_run(Log log) {
    static const GcShape SHAPES[] = {
        [PLATEAU] = GC_SHAPE_PLATEAU, [SPIKE] = GC_SHAPE_SPIKE, [NO_SHAPE] = GC_SHAPE_UNKNOWN};
    GcTrend floor = {.count = 20,
                     .shape =
                         log == PLATEAU || log == SPIKE || log == NO_SHAPE ? SHAPES[log] : GC_SHAPE_CLIMB,
                     .later_measured = 20,
                     .base = 10 << 20,
                     .end = 90 << 20,
                     .rise_end = log == LONG_CLIMB ? 3600 : 60,
                     .rise_survival = log == SLOW_CLIMB    ? 0.02
                                      : log == STEEP_CLIMB ? 0.8
                                                           : 0.3,
                     .recoveries = log == SAWTOOTH || log == PEAKS_OF_GARBAGE ? 2 : 0,
                     .recovered_to = log == PEAKS_OF_GARBAGE ? 80 << 20 : 10 << 20,
                     .plateau_start = {.bytes = 60 << 20, .measured = true},
                     .startup.bytes = GC_UNKNOWN};
    return (GcRun){.timed = true, .floor = floor};
}

static void add_candidate(World *world, size_t place, const Case *given, const char *owner, double bytes) {
    Suspect *suspect = &world->suspects[place];
    *suspect = (Suspect){.area = given->area,
                         .lifetime = given->lifetime,
                         .owner = owner,
                         .class_name = "java.util.HashMap",
                         .holding = (uint32_t)place + 1,
                         .bytes = (uint64_t)bytes,
                         .seen = observations_none()};
    observe(&suspect->seen, SEEN_OWNER_KIND, LINK_STATIC, NULL);
    observe(&suspect->seen, SEEN_OWNER_ORIGIN, ORIGIN_APPLICATION, NULL);
    // The dump's values were at hand, and showed none of these.
    static const ObservationId SOUGHT[] = {SEEN_BOUND, SEEN_KNOWN_BOUND, SEEN_ENDED};
    for (size_t i = 0; i < COUNT_OF(SOUGHT); i++) observe(&suspect->seen, SOUGHT[i], 0, NULL);
    apply(&suspect->seen, given->seen, COUNT_OF(given->seen));
    Subject subject = {.situation = &world->situation,
                       .suspect = suspect,
                       .has_baseline = given->growth > 0,
                       .before = bytes / fmax(given->growth, 1),
                       .now = bytes,
                       .arena = &world->arena};
    if (given->series)
        subject.measured =
            (Measured){.trend = {.shape = given->series, .count = 10, .seconds = 3600}, .what = "it"};
    world->candidates[place] = candidate_of(subject, facts_derive(&subject));
}

// `other`, which may be NULL, is a second suspect of 30 MB.
static World *decide(const Case *given, const Case *other) {
    World *world = memory_new(1, sizeof *world);
    world->of_dump = observations_none();
    observe(&world->of_dump, SEEN_UNLOADABLE_CLASSES, given->area == AREA_METASPACE ? 1000 : 0, NULL);
    apply(&world->of_dump, given->of_dump, COUNT_OF(given->of_dump));
    world->run = make_run(given->log);
    world->run.ends_in_thrash = given->ends_in_thrash;
    double used = (given->has_room ? 60 : 100) * MB - given->free_bytes;
    world->situation =
        (Situation){.summary = {.is_complete = true, .has_roots = true, .bytes = {(uint64_t)used}},
                    .seen = &world->of_dump,
                    .run = given->log ? &world->run : NULL,
                    .has_baseline = given->growth > 0,
                    .heap_gain = given->others_gain + 50 * MB - 50 * MB / fmax(given->growth, 1),
                    .area = given->has_room ? AREA_NONE : given->area,
                    .ran_out = !given->has_room,
                    .strong_bytes = used,
                    .heap_limit = 100 * MB};
    add_candidate(world, 0, given, "com.acme.Shop.orders", 50 * MB);
    if (other) add_candidate(world, 1, other, "com.acme.Shop.carts", 30 * MB);
    world->verdict = verdict_decide(&world->situation, world->candidates, other ? 2 : 1, NULL, &world->arena);
    advice_add(&world->verdict, &world->situation, (AdviceInputs){.dump_name = "app.hprof"}, &world->arena);
    return world;
}

static void forget(World *world) {
    verdict_destroy(&world->verdict);
    arena_destroy(&world->arena);
    free(world);
}

static const Evidence *find(const World *world, const char *rule) {
    for (size_t i = 0; i < world->verdict.evidence.count; i++)
        if (strcmp(world->verdict.evidence.items[i].rule, rule) == 0)
            return &world->verdict.evidence.items[i];
    return NULL;
}

static bool has_points(const Case *given) {
    World *world = decide(given, NULL);
    const Evidence *evidence = find(world, given->rule);
    bool has = evidence && evidence->points != 0 && *evidence->text;
    assert_in_range(world->verdict.advice.count, 1, 3);
    forget(world);
    return has;
}

static void test_rule(void **state) {
    const Case *given = *state;
    assert_true(has_points(given));
    Case changed = {.rule = given->rule, .has_room = !given->has_room, .lifetime = LIFETIME_OTHER};
    if (given->spoiler.id != 0) {
        changed = *given;
        size_t place = 0;
        while (place + 1 < COUNT_OF(changed.seen) && changed.seen[place].id != 0 &&
               changed.seen[place].id != given->spoiler.id)
            place++;
        changed.seen[place] = given->spoiler;
    }
    assert_false(has_points(&changed));
}

static void test_every_rule_has_a_case(void **state) {
    (void)state;
    assert_int_equal(COUNT_OF(CASES), RULE_COUNT);
    for (size_t i = 0; i < RULE_COUNT; i++) assert_string_equal(CASES[i].rule, RULES[i].name);
}

static void expect(const Case *given, VerdictKind kind, Confidence confidence) {
    World *world = decide(given, NULL);
    assert_string_equal(VERDICT_KIND_NAMES[world->verdict.kind], VERDICT_KIND_NAMES[kind]);
    assert_string_equal(CONFIDENCE_NAMES[world->verdict.confidence], CONFIDENCE_NAMES[confidence]);
    forget(world);
}

static void test_a_guess_alone_gives_low_confidence(void **state) {
    (void)state;
    expect(&(Case){.seen = {{SEEN_BOUND, 9000}, {SEEN_BEING_LOADED, 1}, MEMBERS}}, VERDICT_OVERFLOW,
           CONFIDENCE_LOW);
    expect(&(Case){.seen = {{SEEN_SEEMS_ENDED, 1}, {SEEN_LISTENERS, 1}, MEMBERS}, .has_room = true},
           VERDICT_LEAK, CONFIDENCE_LOW);
}

static void test_a_lower_kind_never_overrules_a_higher(void **state) {
    (void)state;
    // Measured growth, against a bound and a count that are only guessed.
    expect(&(Case){.seen = {{SEEN_BOUND, 9000}, {SEEN_BEING_LOADED, 1}, MEMBERS},
                   .growth = 1.2,
                   .has_room = true},
           VERDICT_LEAK, CONFIDENCE_LOW);
    // A measured level floor, against what the members' names suggest.
    expect(&(Case){.seen = {{SEEN_SEEMS_ENDED, 1}, {SEEN_LISTENERS, 1}, MEMBERS},
                   .log = PLATEAU,
                   .has_room = true},
           VERDICT_HEALTHY, CONFIDENCE_LOW);
}

static void test_a_fall_to_what_is_held_now_clears_nothing(void **state) {
    (void)state;
    assert_false(has_points(&(Case){"fell_before", .seen = {MEMBERS}, .log = PEAKS_OF_GARBAGE}));
}

static void test_a_cache_that_has_warmed_up_since_the_baseline_is_no_leak(void **state) {
    (void)state;
    expect(&(Case){.seen = {MEMBERS}, .growth = 2, .log = PLATEAU, .has_room = true}, VERDICT_HEALTHY,
           CONFIDENCE_LOW);
    expect(&(Case){.seen = {MEMBERS, {SEEN_RECLAIMABLE, 45 * MB}}, .growth = 2, .has_room = true},
           VERDICT_HEALTHY, CONFIDENCE_MEDIUM);
}

static void test_growth_that_may_have_ended_is_no_sure_leak(void **state) {
    (void)state;
    expect(&(Case){.seen = {MEMBERS}, .growth = 2, .log = NO_SHAPE, .has_room = true}, VERDICT_LEAK,
           CONFIDENCE_LOW);
    expect(&(Case){.seen = {MEMBERS}, .growth = 1000, .has_room = true}, VERDICT_LEAK, CONFIDENCE_LOW);
    expect(&(Case){.seen = {MEMBERS}, .growth = 1000, .log = CLIMB, .has_room = true}, VERDICT_LEAK,
           CONFIDENCE_MEDIUM);
}

static void test_growth_outweighs_a_level_floor_and_churn_is_no_leak(void **state) {
    (void)state;
    expect(&(Case){.seen = {MEMBERS}, .growth = 1.15, .log = PLATEAU, .has_room = true}, VERDICT_LEAK,
           CONFIDENCE_LOW);
    expect(&(Case){.seen = {MEMBERS}, .growth = 2, .has_room = true}, VERDICT_LEAK, CONFIDENCE_MEDIUM);
    expect(&(Case){.seen = {MEMBERS}, .growth = 1.03, .log = CLIMB, .has_room = true}, VERDICT_HEALTHY,
           CONFIDENCE_LOW);
}

static void test_a_fact_that_sets_a_rule_aside_is_in_the_evidence(void **state) {
    (void)state;
    Case busy = {.seen = {{SEEN_FILLED_BEFORE, 0.4},
                          {SEEN_FILLED_AFTER, 0},
                          {SEEN_AFTER_WORKERS, 1},
                          {SEEN_CONTENTS, 5000},
                          {SEEN_CHANGES, 10}},
                 .has_room = true};
    World *world = decide(&busy, NULL);
    assert_int_equal(world->verdict.kind, VERDICT_HEALTHY);
    assert_non_null(find(world, "turns_over"));
    forget(world);
}

static void test_what_was_not_observed_is_unknown(void **state) {
    (void)state;
    World *world = decide(&(Case){.seen = {MEMBERS}}, NULL);
    const Truth *truth = world->candidates[0].facts.truth;
    assert_int_equal(truth[FACT_LASTING], TRUTH_TRUE);
    assert_int_equal(truth[FACT_ENDED], TRUTH_FALSE);
    assert_int_equal(truth[FACT_FROM_THE_START], TRUTH_UNKNOWN);
    assert_int_equal(truth[FACT_FLOOR_CLIMBS], TRUTH_UNKNOWN);
    assert_int_equal(truth[FACT_GREW], TRUTH_UNKNOWN);
    forget(world);
}

static void test_what_was_always_there_is_passed_over(void **state) {
    (void)state;
    Case catalog = {.seen = {{SEEN_FILLED_AFTER, 0.35}, MEMBERS}},
         later = {.seen = {{SEEN_FILLED_BEFORE, 0.6}, {SEEN_FILLED_AFTER, 0}, MEMBERS}};
    World *world = decide(&catalog, &later);
    assert_ptr_equal(world->verdict.culprit, &world->candidates[1]);
    assert_non_null(find(world, "passed_over"));
    forget(world);
}

// The call that happened to fail always lies on top.
static void test_a_small_call_above_a_leak_does_not_clear_it(void **state) {
    (void)state;
    World *world =
        decide(&(Case){.seen = {{SEEN_FILLED_AFTER, 0}, {SEEN_PASSING_AFTER, 0.15}, MEMBERS}}, NULL);
    assert_int_equal(world->verdict.kind, VERDICT_LEAK);
    assert_null(find(world, "from_the_start"));
    forget(world);
}

static void test_what_is_left_is_not_blamed_for_what_was_let_go(void **state) {
    (void)state;
    Case given = {.seen = {MEMBERS}, .log = SPIKE, .free_bytes = 65 * MB, .ends_in_thrash = true};
    World *world = decide(&given, NULL);
    assert_null(world->verdict.culprit);
    assert_non_null(find(world, "let_go"));
    forget(world);
    expect(&given, VERDICT_OVERFLOW, CONFIDENCE_LOW);
    given.free_bytes = 10 * MB;
    world = decide(&given, NULL);
    assert_non_null(world->verdict.culprit);
    forget(world);
}

static void test_a_librarys_minor_part_of_the_growth_is_no_sure_leak(void **state) {
    (void)state;
    Case given = {.seen = {{SEEN_IN_LIBRARY, 1}}, .growth = 2, .has_room = true};
    expect(&given, VERDICT_LEAK, CONFIDENCE_MEDIUM);
    given.others_gain = 100 * MB;
    expect(&given, VERDICT_LEAK, CONFIDENCE_LOW);
}

static void test_a_call_that_fills_the_heap_slowly_may_never_return(void **state) {
    (void)state;
    Case given = {.seen = {{SEEN_IN_FAILING_THREAD, 1}, MEMBERS}, IN_FRAME, .log = CLIMB};
    expect(&given, VERDICT_OVERFLOW, CONFIDENCE_MEDIUM);
    given.log = SLOW_CLIMB;
    expect(&given, VERDICT_OVERFLOW, CONFIDENCE_LOW);
    given.log = LONG_CLIMB;
    expect(&given, VERDICT_OVERFLOW, CONFIDENCE_LOW);
}

static void test_a_threads_outermost_call_may_never_return(void **state) {
    (void)state;
    Case given = {.seen = {{SEEN_IN_FAILING_THREAD, 1}, {SEEN_IN_OUTER_FRAME, 1}, MEMBERS}, IN_FRAME};
    expect(&given, VERDICT_OVERFLOW, CONFIDENCE_LOW);
    given.log = SPIKE;
    expect(&given, VERDICT_OVERFLOW, CONFIDENCE_HIGH);
}

static void test_a_full_cache_of_lists_is_no_sure_overflow(void **state) {
    (void)state;
    Case given = {.seen = {{SEEN_BOUND, 40}, {SEEN_SIZE, 40}}};
    expect(&given, VERDICT_OVERFLOW, CONFIDENCE_MEDIUM);
    given.seen[2] = (Seen){SEEN_OUTER_BOUND, 40};
    expect(&given, VERDICT_OVERFLOW, CONFIDENCE_LOW);
}

static void test_virtual_threads_that_fill_the_heap_may_wait_for_ever(void **state) {
    (void)state;
    Case given = {.seen = {{SEEN_VIRTUAL_THREADS, 1}, {SEEN_THREADS, 5000}}, IN_FRAME};
    expect(&given, VERDICT_OVERFLOW, CONFIDENCE_LOW);
    given = (Case){.seen = {{SEEN_VIRTUAL_MEMBERS, 1}, MEMBERS}, .has_room = true};
    expect(&given, VERDICT_INCONCLUSIVE, CONFIDENCE_LOW);
    given.log = PLATEAU;
    expect(&given, VERDICT_HEALTHY, CONFIDENCE_MEDIUM);
}

static void test_the_log_counts_for_what_a_pool_keeps_in_thread_locals(void **state) {
    (void)state;
    World *world = decide(&(Case){.seen = {{SEEN_THREADS, 4}, {SEEN_POOLS, 1}, MEMBERS},
                                  .lifetime = LIFETIME_THREAD_LOCAL,
                                  .log = CLIMB},
                          NULL);
    assert_non_null(find(world, "floor_climbs"));
    forget(world);
}

int main(void) {
    static const struct CMUnitTest WEIGHING[] = {
        cmocka_unit_test(test_every_rule_has_a_case),
        cmocka_unit_test(test_a_guess_alone_gives_low_confidence),
        cmocka_unit_test(test_a_lower_kind_never_overrules_a_higher),
        cmocka_unit_test(test_a_fall_to_what_is_held_now_clears_nothing),
        cmocka_unit_test(test_a_cache_that_has_warmed_up_since_the_baseline_is_no_leak),
        cmocka_unit_test(test_growth_that_may_have_ended_is_no_sure_leak),
        cmocka_unit_test(test_growth_outweighs_a_level_floor_and_churn_is_no_leak),
        cmocka_unit_test(test_a_fact_that_sets_a_rule_aside_is_in_the_evidence),
        cmocka_unit_test(test_what_was_not_observed_is_unknown),
        cmocka_unit_test(test_what_was_always_there_is_passed_over),
        cmocka_unit_test(test_a_small_call_above_a_leak_does_not_clear_it),
        cmocka_unit_test(test_what_is_left_is_not_blamed_for_what_was_let_go),
        cmocka_unit_test(test_a_librarys_minor_part_of_the_growth_is_no_sure_leak),
        cmocka_unit_test(test_a_call_that_fills_the_heap_slowly_may_never_return),
        cmocka_unit_test(test_a_threads_outermost_call_may_never_return),
        cmocka_unit_test(test_a_full_cache_of_lists_is_no_sure_overflow),
        cmocka_unit_test(test_virtual_threads_that_fill_the_heap_may_wait_for_ever),
        cmocka_unit_test(test_the_log_counts_for_what_a_pool_keeps_in_thread_locals),
    };
    struct CMUnitTest rules[COUNT_OF(CASES)];
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        rules[i] = (struct CMUnitTest){
            .name = CASES[i].rule, .test_func = test_rule, .initial_state = (void *)&CASES[i]};
    return cmocka_run_group_tests(rules, NULL, NULL) + cmocka_run_group_tests(WEIGHING, NULL, NULL);
}
