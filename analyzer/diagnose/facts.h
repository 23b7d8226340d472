// What was observed about a suspect or a whole dump. Facts are gathered once, while the dump's values are at
// hand, and kept in the index; the verdict's rules read nothing else of the dump.
#pragma once

#include "analyzer/store/store.h"
#include "base/arena.h"

// A fact's value is 0 where it does not hold. Its subject is the name of a class, field or method.
#define FACTS(FACT)                                                                                          \
    /* The shape of a suspect. */                                                                            \
    FACT(OWNER_KIND, "owner_kind")   /* the LinkKind of its owner, if that is a field or frame */            \
    FACT(GROUP, "group")             /* like containers or objects that it stands for */                     \
    FACT(CONTENTS, "contents")       /* what piles up, and its class */                                      \
    FACT(LINKED, "linked")           /* objects that link to one of their own kind, and the field */         \
    FACT(REMAINDER, "remainder")     /* bytes below it that are other suspects */                            \
    FACT(AMOUNT, "amount")           /* classes, native bytes or threads, in those areas */                  \
    FACT(RECLAIMABLE, "reclaimable") /* bytes that only soft and weak references hold */                     \
    FACT(THREADS, "threads")         /* threads at the root of its chains */                                 \
    FACT(SHARED, "shared") /* the share of its contents that something lasting also holds, and what */       \
    /* Where a frame holds it. */                                                                            \
    FACT(IN_FAILING_THREAD, "in_failing_thread")                                                             \
    FACT(IN_IDLE_THREAD, "in_idle_thread")   /* the share of its threads that wait for work */               \
    FACT(POOLS, "pools")                     /* executors that its threads work for */                       \
    FACT(IN_BOTTOM_FRAME, "in_bottom_frame") /* no application frame lies below the holding one */           \
    FACT(BEHIND_FIELD, "behind_field")       /* the frame holds it through a field of the application */     \
    FACT(BEING_BUILT,                                                                                        \
         "being_built") /* the failing thread is initializing or loading its owner; the frame */             \
    /* The state of a sample of its contents. */                                                             \
    FACT(DEAD, "dead") /* the share that is closed, cancelled or the like, and the sign */                   \
    FACT(DUPLICATE_KEYS, "duplicate_keys") /* the share of keys equal to another, and their class */         \
    FACT(IDENTITY_KEYS, "identity_keys")   /* keys of a class that is compared by identity */                \
    FACT(PINNED_KEYS, "pinned_keys")       /* the share of weak keys held by their own values */             \
    FACT(REPEATS, "repeats")               /* the share of elements that are there more than once */         \
    FACT(STALE_SLOTS, "stale_slots")       /* objects past the array's size field, and that field */         \
    FACT(PENDING_TASKS, "pending_tasks")   /* the share of tasks that wait for their first run */            \
    FACT(PERIODIC_TASKS, "periodic_tasks") /* the share of tasks that run for ever */                        \
    FACT(BOUND, "bound")               /* the most entries that it may hold, and the field that says so */   \
    FACT(BOUND_PASSED, "bound_passed") /* such a bound that it is far past */                                \
    FACT(EVICTS, "evicts")             /* it is built to drop old entries */                                 \
    FACT(KNOWN_COUNT, "known_count")   /* a constant beside it that is at or not far above its size */       \
    /* The whole dump. */                                                                                    \
    FACT(HEAP_LIMIT, "heap_limit")                                                                           \
    FACT(DIRECT_LIMIT, "direct_limit")                                                                       \
    FACT(DIRECT_USED, "direct_used")                                                                         \
    FACT(UNLOADABLE_CLASSES, "unloadable_classes")                                                           \
    FACT(REDEFINED_CLASSES,                                                                                  \
         "redefined_classes") /* copies beyond the first, and the commonest loader's class */                \
    FACT(AWAITING_FINALIZER, "awaiting_finalizer") /* objects, and their commonest class */

#define FACT_ID(id, name) FACT_##id,
typedef enum { FACTS(FACT_ID) FACT_COUNT } FactId;
#undef FACT_ID

typedef struct {
    double value;
    const char *subject; // never NULL where the fact holds
} Fact;

typedef struct {
    Fact of[FACT_COUNT];
} Facts;

static inline void facts_set(Facts *facts, FactId id, double value, const char *subject) {
    facts->of[id] = (Fact){value, subject ? subject : ""};
}

// `suspect` counts from 1, and 0 is the whole dump.
void facts_save(const Facts *facts, uint32_t suspect, Store *store);
void facts_load(Facts *facts, uint32_t suspect, Store *store, Arena *arena);
