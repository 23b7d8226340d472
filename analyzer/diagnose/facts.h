// What was observed about a suspect or a whole dump. Facts are gathered once, while the dump's values are at
// hand, and kept in the index; the verdict's rules read nothing else of the dump.
#pragma once

#include "analyzer/store/store.h"
#include "base/arena.h"

enum { FACTS_VERSION = 1 };

// A fact's value is 0 where it does not hold. Its subject is the name of a class, field or method.
// clang-format off
#define FACTS(FACT) \
    /* The shape of a suspect. */ \
    FACT(OWNER_KIND, "owner_kind") /* the LinkKind of its owner, if that is a field or frame */ \
    FACT(GROUP, "group") /* like containers or objects that it stands for */ \
    FACT(CONTENTS, "contents") /* what piles up, and its class */ \
    FACT(MIXED, "mixed") /* many of those are of other classes */ \
    FACT(LINKED, "linked") /* objects that link to one of their own kind */ \
    FACT(ONE_WAY, "one_way") /* each of those has just one such link, and its field */ \
    FACT(PINS, "pins") /* lists or outer objects that its members are views or inner objects of, and their class */ \
    FACT(SITE, "site") /* the last field on its chain, whoever's it is */ \
    FACT(REQUEST, "request") /* it is no object but a failed request for more than these bytes, and its frame */ \
    FACT(REMAINDER, "remainder") /* bytes below it that are other suspects */ \
    FACT(AMOUNT, "amount") /* classes, native bytes or threads, in those areas */ \
    FACT(RECLAIMABLE, "reclaimable") /* bytes that only soft and weak references hold */ \
    FACT(SHARED, "shared") /* the share of its contents that another owner holds too, and that owner */ \
    /* Where a thread holds it. */ \
    FACT(THREADS, "threads") /* threads at the root of its chains */ \
    FACT(POOLS, "pools") /* executors that those threads work for */ \
    FACT(IN_FAILING_THREAD, "in_failing_thread") /* it is one of them */ \
    FACT(IN_IDLE_THREAD, "in_idle_thread") /* the share of them that wait for work */ \
    FACT(IN_LASTING_FRAME, "in_lasting_frame") /* the holding frame runs as long as its thread */ \
    FACT(IN_ENDLESS_TASK, "in_endless_task") /* a pool's task holds it that repeats, or is not meant to end */ \
    FACT(BEHIND_FIELD, "behind_field") /* the frame holds it through a field of the application */ \
    FACT(IN_HAND, "in_hand") /* the failing calls hold its chain step by step, through this field */ \
    FACT(BEING_INITIALIZED, "being_initialized") /* the failing thread is in its owner's initializer, and that frame */ \
    FACT(BEING_LOADED, "being_loaded") /* the failing thread is in a loading method of its owner, and that frame */ \
    /* The state of a sample of its contents. */ \
    FACT(DEAD, "dead") /* the share that is closed, cancelled or the like, and the sign of it */ \
    FACT(DUPLICATE_KEYS, "duplicate_keys") /* the share of keys that equal another, and their class */ \
    FACT(IDENTITY_KEYS, "identity_keys") /* its keys are of a class that compares by identity, and that class */ \
    FACT(PINNED_KEYS, "pinned_keys") /* the share of weak keys that their own values hold */ \
    FACT(REPEATS, "repeats") /* the share of elements that are there more than once */ \
    FACT(STALE_SLOTS, "stale_slots") /* objects past the array's size field, and that field */ \
    FACT(NO_CONSUMER, "no_consumer") /* it is a queue, and no thread is left that could take from it */ \
    FACT(PENDING_TASKS, "pending_tasks") /* it is an executor's queue of tasks that are due */ \
    FACT(PERIODIC_TASKS, "periodic_tasks") /* the share of tasks that run for ever */ \
    FACT(HANDOVER, "handover") /* it is a blocking queue between threads */ \
    /* What limits it. */ \
    FACT(SIZE, "size") /* the entries of its largest container */ \
    FACT(NESTED, "nested") /* the members that each of its members has in turn */ \
    FACT(FIXED_ARRAY, "fixed_array") /* it is a plain array with no size field, and the share that is filled */ \
    FACT(BOUND, "bound") /* the most entries that it may hold, and the field that says so */ \
    FACT(BOUND_PASSED, "bound_passed") /* such a bound that it is far past */ \
    FACT(EVICTS, "evicts") /* it is built to drop old entries */ \
    FACT(KNOWN_COUNT, "known_count") /* a constant beside it that is at or not far above its size */ \
    /* How its bytes have been used, where the dump has a history. */ \
    FACT(IDLE_LIMIT, "idle_limit") /* so many collections without a use make an object idle */ \
    FACT(IDLE, "idle") /* the share that is idle */ \
    FACT(IDLE_FOR, "idle_for") /* for how many collections, on average */ \
    FACT(REUSED, "reused") /* the share of its members that are old and yet were used lately */ \
    FACT(BIRTHS, "births") /* the share of the run in which it gained objects */ \
    /* The whole dump. */ \
    FACT(COLLECTIONS, "collections") /* how many there have been, by the history */ \
    FACT(HEAP_LIMIT, "heap_limit") /* Runtime.maxMemory() */ \
    FACT(DIRECT_LIMIT, "direct_limit") /* MaxDirectMemorySize */ \
    FACT(DIRECT_USED, "direct_used") /* what the JDK has reserved of it */ \
    FACT(UNLOADABLE_CLASSES, "unloadable_classes") /* those of loaders other than the JVM's own, and their commonest loader class */ \
    FACT(REDEFINED_CLASSES, "redefined_classes") /* copies among them beyond the first */ \
    FACT(SPENT_CLASSES, "spent_classes") /* numbered classes that only their loader holds, and one of them */ \
    FACT(AWAITING_FINALIZER, "awaiting_finalizer") /* objects, and their commonest class */ \
    FACT(THROWN, "thrown") /* an OutOfMemoryError has been thrown, and the name of its area */
// clang-format on

#define FACT_ID(id, name) FACT_##id,
typedef enum { FACTS(FACT_ID) FACT_COUNT } FactId;
#undef FACT_ID

typedef struct {
    double value;
    const char *subject; // empty if there is none
} Fact;

typedef struct {
    Fact of[FACT_COUNT];
} Facts;

Facts facts_none(void);

static inline void facts_set(Facts *facts, FactId id, double value, const char *subject) {
    facts->of[id] = (Fact){value, subject ? subject : ""};
}

// `suspect` counts from 1, and 0 is the whole dump.
void facts_save(const Facts *facts, uint32_t suspect, Store *store);
void facts_load(Facts *facts, uint32_t suspect, Store *store, Arena *arena);
