// The facts about a suspect. Each is true, false or unknown, and is of one kind of evidence. They follow from
// the observations, the situation, a baseline and a series alone, and none depends on another.
#pragma once

#include "analyzer/diagnose/measured.h"
#include "analyzer/diagnose/situation.h"
#include "analyzer/diagnose/suspects.h"

// The surest first.
typedef enum {
    EVIDENCE_MEASURED,   // growth between dumps, the floor in a log, the objects' history
    EVIDENCE_KNOWN,      // what a class is documented to mean
    EVIDENCE_STRUCTURAL, // who holds it, for how long, and where it lies in the heap
    EVIDENCE_GUESSED,    // what names and round numbers suggest
    EVIDENCE_KIND_COUNT
} EvidenceKind;

extern const char *const EVIDENCE_KIND_NAMES[EVIDENCE_KIND_COUNT];

// Each has a function of its name in facts_*.c, and what it takes to be known at all: an observation, or the
// log, a baseline or a series.
// clang-format off
#define FACTS(FACT) \
    FACT(RAN_OUT, ran_out, MEASURED, ALWAYS) \
    FACT(HAS_ROOM, has_room, MEASURED, ALWAYS) \
    /* The state of its members. */ \
    FACT(NEVER_KEPT, never_kept, KNOWN, ALWAYS) \
    FACT(STOPPED_LOADERS, stopped_loaders, KNOWN, ALWAYS) \
    FACT(ENDED, ended, KNOWN, SEEN_ENDED) \
    FACT(SEEMS_ENDED, seems_ended, GUESSED, SEEN_SEEMS_ENDED) \
    FACT(CANCELLED_TASKS, cancelled_tasks, KNOWN, SEEN_ENDED) \
    FACT(PERIODIC_TASKS, periodic_tasks, KNOWN, SEEN_PERIODIC_TASKS) \
    FACT(DUPLICATE_KEYS, duplicate_keys, STRUCTURAL, SEEN_DUPLICATE_KEYS) \
    FACT(IDENTITY_KEYS, identity_keys, KNOWN, SEEN_IDENTITY_KEYS) \
    FACT(PINNED_KEYS, pinned_keys, STRUCTURAL, SEEN_PINNED_KEYS) \
    FACT(STALE_SLOTS, stale_slots, GUESSED, ALWAYS) \
    FACT(REPEATS, repeats, STRUCTURAL, SEEN_REPEATS) \
    FACT(FINALIZER_BACKLOG, finalizer_backlog, KNOWN, ALWAYS) \
    FACT(PINNED_PARENTS, pinned_parents, STRUCTURAL, ALWAYS) \
    FACT(LISTENERS, listeners, GUESSED, SEEN_LISTENERS) \
    FACT(ONE_WAY_CHAIN, one_way_chain, STRUCTURAL, ALWAYS) \
    FACT(RECLAIMABLE, reclaimable, KNOWN, ALWAYS) \
    FACT(REDEFINED_CLASSES, redefined_classes, STRUCTURAL, ALWAYS) \
    FACT(SPENT_CLASSES, spent_classes, STRUCTURAL, ALWAYS) \
    FACT(DISTINCT_CLASSES, distinct_classes, STRUCTURAL, ALWAYS) \
    /* What a pack says of it. */ \
    FACT(KNOWN_LEAK, known_leak, KNOWN, SEEN_CAUSE_LEAK) \
    FACT(KNOWN_SIGN_OF_LEAK, known_sign_of_leak, KNOWN, SEEN_CAUSE_LEAK) \
    FACT(KNOWN_UNBOUNDED, known_unbounded, KNOWN, SEEN_CAUSE_LEAK) \
    FACT(KNOWN_NEED, known_need, KNOWN, SEEN_CAUSE_NEEDED) \
    FACT(KNOWN_SIGN_OF_NEED, known_sign_of_need, KNOWN, SEEN_CAUSE_NEEDED) \
    /* Who holds it. */ \
    FACT(WORK, work, STRUCTURAL, ALWAYS) \
    FACT(IN_FAILING_CALL, in_failing_call, STRUCTURAL, ALWAYS) \
    FACT(IN_MAIN_LOOP, in_main_loop, GUESSED, ALWAYS) \
    FACT(MAY_BE_ENDLESS, may_be_endless, STRUCTURAL, ALWAYS) \
    FACT(MANY_AT_ONCE, many_at_once, STRUCTURAL, ALWAYS) \
    FACT(LASTING, lasting, STRUCTURAL, ALWAYS) \
    FACT(MANY_MEMBERS, many_members, STRUCTURAL, ALWAYS) \
    FACT(FEW_AND_LARGE, few_and_large, STRUCTURAL, ALWAYS) \
    FACT(POOL_THREAD_LOCAL, pool_thread_local, STRUCTURAL, ALWAYS) \
    FACT(ONE_PER_THREAD, one_per_thread, STRUCTURAL, ALWAYS) \
    FACT(ONE_PER_CALL, one_per_call, STRUCTURAL, ALWAYS) \
    FACT(IDLE_THREADS, idle_threads, STRUCTURAL, ALWAYS) \
    FACT(THREADS_ACCUMULATE, threads_accumulate, STRUCTURAL, ALWAYS) \
    FACT(THREADS_ON_CALL, threads_on_call, STRUCTURAL, SEEN_BLOCKER_KEPT) \
    FACT(VIRTUAL_THREADS_PILE_UP, virtual_threads_pile_up, STRUCTURAL, ALWAYS) \
    FACT(NO_CONSUMER, no_consumer, STRUCTURAL, ALWAYS) \
    FACT(TASK_BACKLOG, task_backlog, STRUCTURAL, ALWAYS) \
    FACT(QUEUE_BACKLOG, queue_backlog, STRUCTURAL, ALWAYS) \
    FACT(ONE_REQUEST, one_request, STRUCTURAL, ALWAYS) \
    FACT(NEARLY_EMPTY, nearly_empty, STRUCTURAL, ALWAYS) \
    FACT(OUTSIDE_THE_HEAP, outside_the_heap, STRUCTURAL, ALWAYS) \
    FACT(BEING_INITIALIZED, being_initialized, STRUCTURAL, SEEN_BEING_INITIALIZED) \
    FACT(BEING_LOADED, being_loaded, GUESSED, SEEN_BEING_LOADED) \
    /* What limits it. */ \
    FACT(KNOWN_BOUND, known_bound, KNOWN, SEEN_KNOWN_BOUND) \
    FACT(BOUND_ON_THEIR_NUMBER, bound_on_their_number, STRUCTURAL, ALWAYS) \
    FACT(AT_BOUND, at_bound, STRUCTURAL, SEEN_BOUND) \
    FACT(EVICTS, evicts, STRUCTURAL, SEEN_EVICTS) \
    FACT(NAMED_BOUND, named_bound, GUESSED, SEEN_BOUND) \
    FACT(MAY_EVICT, may_evict, GUESSED, SEEN_EVICTS) \
    FACT(ROUND_NUMBER, round_number, GUESSED, SEEN_ROUND_NUMBER) \
    FACT(PAST_ITS_BOUND, past_its_bound, GUESSED, SEEN_BOUND_PASSED) \
    FACT(KNOWN_COUNT, known_count, GUESSED, SEEN_KNOWN_COUNT) \
    FACT(FIXED_ARRAY, fixed_array, STRUCTURAL, ALWAYS) \
    FACT(FULL_ARRAY, full_array, STRUCTURAL, ALWAYS) \
    /* What the dump shows of time. */ \
    FACT(FROM_THE_START, from_the_start, STRUCTURAL, SEEN_FILLED_AFTER) \
    FACT(STOPPED_GROWING, stopped_growing, STRUCTURAL, SEEN_FILLED_AFTER) \
    FACT(CAME_LATER, came_later, STRUCTURAL, SEEN_FILLED_AFTER) \
    FACT(CAME_WITH_THE_WORK, came_with_the_work, STRUCTURAL, SEEN_FILLED_AFTER) \
    FACT(STILL_ADDED_TO, still_added_to, STRUCTURAL, SEEN_NEWEST_AGE) \
    FACT(NEVER_REMOVED_FROM, never_removed_from, STRUCTURAL, ALWAYS) \
    FACT(TURNS_OVER, turns_over, STRUCTURAL, SEEN_CHANGES) \
    /* The GC log. */ \
    FACT(FLOOR_CLIMBS, floor_climbs, MEASURED, WITH_LOG) \
    FACT(NO_END_IN_SIGHT, no_end_in_sight, MEASURED, WITH_LOG) \
    FACT(SLOW_DRIP, slow_drip, MEASURED, WITH_LOG) \
    FACT(LONG_CLIMB, long_climb, MEASURED, WITH_LOG) \
    FACT(BULK_FILL, bulk_fill, MEASURED, WITH_LOG) \
    FACT(LEVEL_FLOOR, level_floor, MEASURED, WITH_LOG) \
    FACT(FELL_BEFORE, fell_before, MEASURED, WITH_LOG) \
    FACT(SUDDEN_RISE, sudden_rise, MEASURED, WITH_LOG) \
    FACT(FITS_START_UP, fits_start_up, MEASURED, WITH_LOG) \
    FACT(OUTGREW_START_UP, outgrew_start_up, MEASURED, WITH_LOG) \
    /* The baseline. */ \
    FACT(GREW, grew, MEASURED, WITH_BASELINE) \
    FACT(GREW_MUCH, grew_much, MEASURED, WITH_BASELINE) \
    FACT(GREW_BEFORE_LEVEL, grew_before_level, MEASURED, WITH_BASELINE) \
    FACT(BARELY_GREW, barely_grew, MEASURED, WITH_BASELINE) \
    FACT(DID_NOT_GROW, did_not_grow, MEASURED, WITH_BASELINE) \
    /* A series over time. */ \
    FACT(KEEPS_GROWING, keeps_growing, MEASURED, WITH_SERIES) \
    FACT(NEVER_SLOWS, never_slows, MEASURED, WITH_SERIES) \
    FACT(GREW_FOR_LONG, grew_for_long, MEASURED, WITH_SERIES) \
    FACT(ROSE, rose, MEASURED, WITH_SERIES) \
    FACT(WARMS_UP, warms_up, MEASURED, WITH_SERIES) \
    FACT(SLOWS_DOWN, slows_down, MEASURED, WITH_SERIES) \
    FACT(STAYS_LEVEL, stays_level, MEASURED, WITH_SERIES) \
    FACT(LEVEL_FOR_LONG, level_for_long, MEASURED, WITH_SERIES) \
    /* The objects' history. */ \
    FACT(GONE_UNUSED, gone_unused, MEASURED, SEEN_IDLE) \
    FACT(STILL_USED, still_used, MEASURED, SEEN_REUSED)
// clang-format on

#define FACT(id, name, kind, needs) FACT_##id,
typedef enum { NO_FACT, FACTS(FACT) FACT_COUNT } FactId;
#undef FACT

typedef struct {
    const char *name;
    EvidenceKind kind;
} FactType;

extern const FactType FACT_TYPES[FACT_COUNT];

typedef struct {
    Truth truth[FACT_COUNT];
    const char *sentences[FACT_COUNT]; // of those that are true
} Facts;

// What the facts are about.
typedef struct {
    const Situation *situation;
    const Suspect *suspect;
    bool has_baseline;
    double before, now; // what its owner held in the baseline and holds now, in the measure of its area
    Measured measured;  // Its count is 0 if no series speaks for the suspect.
    Arena *arena;
} Subject;

static inline bool facts_hold(const Facts *facts, FactId id) {
    return facts->truth[id] == TRUTH_TRUE;
}
