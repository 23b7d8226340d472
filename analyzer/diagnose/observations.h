// What was read from a dump about a suspect, or about the dump as a whole. Observations are gathered once,
// while the dump's values are at hand, and kept in the index's table `facts`. The verdict's facts derive from
// them, and from nothing else of the dump.
#pragma once

#include "analyzer/store/store.h"
#include "base/arena.h"

// Raise it when an observation changes its meaning, and give that observation the new number below.
enum { FACTS_VERSION = 3 };

// Each has a name, and the version since which it means what it does now. Its subject is the name of a class,
// field or method unless the comment says otherwise.
// clang-format off
#define OBSERVATIONS(SEEN) \
    /* The shape of a suspect. */ \
    SEEN(OWNER_KIND, "owner_kind", 1) /* the LinkKind of its owner, if that is a field or frame */ \
    SEEN(GROUP, "group", 1) /* like containers or objects that it stands for */ \
    SEEN(CONTENTS, "contents", 1) /* its members, and their class */ \
    SEEN(MIXED, "mixed", 1) /* many of those are of other classes */ \
    SEEN(LINKED, "linked", 1) /* objects that link to one of their own kind */ \
    SEEN(ONE_WAY, "one_way", 1) /* each of those has just one such link, and its field */ \
    SEEN(PINS, "pins", 1) /* lists or outer objects that its members are views or inner objects of, and their class */ \
    SEEN(SITE, "site", 1) /* the last field on its chain, whoever's it is, and that field's Origin plus one */ \
    SEEN(IN_LIBRARY, "in_library", 1) /* it is of a class of a library, or in a field of one */ \
    SEEN(OWNER_ORIGIN, "owner_origin", 1) /* the Origin of its owner */ \
    SEEN(HANDLE, "handle", 1) /* the field or method by which the application reaches it, if its owner is not the application's */ \
    SEEN(THREAD_LOCAL, "thread_local", 1) /* the ThreadLocal on its chain */ \
    SEEN(REQUEST, "request", 1) /* it is no object but a failed request for more than these bytes, and its frame */ \
    SEEN(REMAINDER, "remainder", 1) /* bytes below it that are other suspects */ \
    SEEN(AMOUNT, "amount", 1) /* classes, native bytes or threads, in those areas */ \
    SEEN(RECLAIMABLE, "reclaimable", 1) /* bytes that only soft and weak references hold */ \
    SEEN(SHARED, "shared", 1) /* the share of its members that another owner holds too, and that owner */ \
    SEEN(THREAD_GROUP, "thread_group", 1) /* it is no container but a group of like threads */ \
    SEEN(WHOLE, "whole", 1) /* it stands for threads or loaders with all the heap that they hold */ \
    SEEN(LOADERS, "loaders", 1) /* class loaders under it that are stopped or define the same classes, and their class */ \
    SEEN(LASTING_LOADER, "lasting_loader", 1) /* it stands for classes of a loader that the JVM never drops */ \
    SEEN(STOPPED_LOADERS, "stopped_loaders", 1) /* those that are stopped, and the pack's words for it */ \
    /* Where a thread holds it. */ \
    SEEN(THREADS, "threads", 1) /* threads at the root of its chains */ \
    SEEN(POOLS, "pools", 1) /* executors that those threads work for */ \
    SEEN(POOL_CLASS, "pool_class", 1) /* its threads are of many pools of this class, and its owner is the class that made or uses them */ \
    SEEN(THREAD_LIST, "thread_list", 2) /* it is the JDK's list of virtual threads, and its owner is the class of their task */ \
    SEEN(KEPT_THREAD_LOCALS, "kept_thread_locals", 3) /* it is the values of many ThreadLocals that something else keeps */ \
    SEEN(IN_FAILING_THREAD, "in_failing_thread", 1) /* it is one of them */ \
    SEEN(IN_IDLE_THREAD, "in_idle_thread", 1) /* the share of them that wait for work */ \
    SEEN(VIRTUAL_THREADS, "virtual_threads", 2) /* they are virtual */ \
    SEEN(VIRTUAL_MEMBERS, "virtual_members", 2) /* its members are virtual threads */ \
    SEEN(BLOCKER_ABANDONED, "blocker_abandoned", 2) /* the share that are parked on something which nothing else refers to */ \
    SEEN(BLOCKER_KEPT, "blocker_kept", 2) /* and on something that a static or another thread than their pool's holds */ \
    SEEN(IN_LASTING_FRAME, "in_lasting_frame", 1) /* the holding frame runs as long as its thread */ \
    SEEN(IN_OUTER_FRAME, "in_outer_frame", 2) /* its callers do, whatever its own name says */ \
    SEEN(IN_OWN_THREAD, "in_own_thread", 3) /* the application started its thread, and no library lies between */ \
    SEEN(IN_NAMED_LOOP, "in_named_loop", 3) /* the holding frame is named like an endless loop, and that frame */ \
    SEEN(IN_ENDLESS_TASK, "in_endless_task", 0) /* a pool's task holds it that repeats, or is not meant to end */ \
    SEEN(BEHIND_FIELD, "behind_field", 1) /* the frame holds it through a field of the application */ \
    SEEN(IN_HAND, "in_hand", 1) /* the failing calls hold its chain step by step, through this field */ \
    SEEN(BEING_INITIALIZED, "being_initialized", 1) /* the failing thread is in its owner's initializer, and that frame */ \
    SEEN(BEING_LOADED, "being_loaded", 1) /* the failing thread is in a loading method of its owner, and that frame */ \
    /* The state of a sample of its members. */ \
    SEEN(ENDED, "ended", 2) /* the share that a pack or the JVM shows to have ended, and the words for it */ \
    SEEN(NEVER_KEPT, "never_kept", 1) /* ended objects of a kind that is a leak however few there are, and the words for it */ \
    SEEN(SEEMS_ENDED, "dead", 0) /* the share whose field names say so, and the words for it */ \
    SEEN(DUPLICATE_KEYS, "duplicate_keys", 0) /* the share of keys that equal another, and their class */ \
    SEEN(IDENTITY_KEYS, "identity_keys", 0) /* its keys are of a class that compares by identity, and that class */ \
    SEEN(PINNED_KEYS, "pinned_keys", 1) /* the share of weak keys that their own values hold */ \
    SEEN(REPEATS, "repeats", 1) /* the share of elements that are there more than once */ \
    SEEN(COPIES, "copies", 3) /* the share of elements in a call that have the contents of another */ \
    SEEN(STALE_SLOTS, "stale_slots", 0) /* objects past the array's size field, and that field */ \
    SEEN(NO_CONSUMER, "no_consumer", 1) /* it is a queue, and no thread is left that could take from it */ \
    SEEN(PENDING_TASKS, "pending_tasks", 1) /* it is an executor's queue of tasks that are due */ \
    SEEN(SCHEDULE, "schedule", 1) /* it is the queue of a scheduler or a Timer */ \
    SEEN(PERIODIC_TASKS, "periodic_tasks", 0) /* the share of tasks that run for ever */ \
    SEEN(HANDOVER, "handover", 1) /* it is a blocking queue between threads */ \
    SEEN(LISTENERS, "listeners", 1) /* the application's names say that its members are listeners */ \
    SEEN(FINALIZER_QUEUE, "finalizer_queue", 1) /* it is the JVM's list of objects to finalize */ \
    /* What limits it. */ \
    SEEN(SIZE, "size", 1) /* the entries of its largest container */ \
    SEEN(NESTED, "nested", 1) /* the members that each of its members has in turn */ \
    SEEN(FIXED_ARRAY, "fixed_array", 2) /* it is a plain array with no size field, and the share that is filled */ \
    SEEN(KNOWN_BOUND, "known_bound", 1) /* the most entries that a pack says it may hold, and the setting's name */ \
    SEEN(BOUND, "bound", 0) /* the same by the name of an application's field, and that field */ \
    SEEN(ROUND_NUMBER, "round_number", 1) /* a round number in a library's object that may be one, and its field */ \
    SEEN(OUTER_BOUND, "outer_bound", 2) /* the most containers that its group may have, and the setting or field */ \
    SEEN(BOUND_PASSED, "bound_passed", 0) /* a bound by name that it is far past */ \
    SEEN(EVICTS, "evicts", 1) /* 2 if it keeps its entries in the order of their use, 1 if it only extends such a map */ \
    SEEN(KNOWN_COUNT, "known_count", 0) /* a constant beside it that is at or not far above its size */ \
    /* What a pack says of it. The subjects are sentences. */ \
    SEEN(CAUSE_LEAK, "cause_leak", 1) /* 2 if it is sure, and 1 for a sign */ \
    SEEN(CAUSE_NEEDED, "cause_needed", 1) /* likewise */ \
    SEEN(FIX_IF_LEAK, "fix_if_leak", 1) \
    SEEN(FIX_IF_NEEDED, "fix_if_needed", 1) \
    /* What it shows of time and change. */ \
    SEEN(TIMELINE, "timeline", 1) /* its percentage of each stretch of the heap, from the oldest, as text */ \
    SEEN(FILLED_BEFORE, "filled_before", 1) /* the share of the suspects' bytes that lie below nearly all of it */ \
    SEEN(FILLED_AFTER, "filled_after", 1) /* and above, without those that are always new: work and full caches */ \
    SEEN(PASSING_AFTER, "passing_after", 1) /* the share of those that lie above it */ \
    SEEN(AFTER_WORKERS, "after_workers", 1) /* the share of it that lies above the threads that do the program's work */ \
    SEEN(NEWEST_AGE, "newest_age", 1) /* seconds from its latest timestamp to the dump, and their field */ \
    SEEN(OLDEST_AGE, "oldest_age", 1) /* the same from the earliest */ \
    SEEN(CHANGES, "changes", 1) /* how often it was changed, for each entry that it has now */ \
    SEEN(DENSE_IDS, "dense_ids", 1) /* its keys are numbers that rise with time, and none is missing */ \
    /* How its bytes have been used, where the dump has a history. */ \
    SEEN(IDLE_LIMIT, "idle_limit", 0) /* so many collections without a use make an object idle */ \
    SEEN(IDLE, "idle", 0) /* the share that is idle */ \
    SEEN(IDLE_FOR, "idle_for", 0) /* for how many collections, on average */ \
    SEEN(REUSED, "reused", 0) /* the share of its members that are old and yet were used lately */ \
    SEEN(BIRTHS, "births", 0) /* the share of the run in which it gained objects */ \
    /* The whole dump. */ \
    SEEN(COLLECTIONS, "collections", 0) /* how many there have been, by the history */ \
    SEEN(BUSY_THREADS, "busy_threads", 1) /* the most threads of one pool, or of one kind, that are at work */ \
    SEEN(HEAP_LIMIT, "heap_limit", 0) /* Runtime.maxMemory() */ \
    SEEN(DIRECT_LIMIT, "direct_limit", 0) /* MaxDirectMemorySize */ \
    SEEN(DIRECT_USED, "direct_used", 0) /* what is reserved of it, and its main owner */ \
    SEEN(MAPPED_USED, "mapped_used", 1) /* likewise for mapped files, */ \
    SEEN(ZLIB_USED, "zlib_used", 1) /* zlib's streams, */ \
    SEEN(OTHER_USED, "other_used", 1) /* and other native memory */ \
    SEEN(UNLOADABLE_CLASSES, "unloadable_classes", 0) /* those of loaders other than the JVM's own, and their commonest loader class */ \
    SEEN(REDEFINED_CLASSES, "redefined_classes", 0) /* copies among them beyond the first */ \
    SEEN(SPENT_CLASSES, "spent_classes", 0) /* numbered classes that only their loader holds, and one of them */ \
    SEEN(AWAITING_FINALIZER, "awaiting_finalizer", 0) /* objects, and their commonest class */ \
    SEEN(THROWN, "thrown_now", 1) /* a running call has an OutOfMemoryError in hand, and the name of its area */ \
    SEEN(THROWN_BEFORE, "thrown", 0) /* one is held somewhere else, likewise */
// clang-format on

#define SEEN(id, name, since) SEEN_##id,
typedef enum { OBSERVATIONS(SEEN) OBSERVATION_COUNT } ObservationId;
#undef SEEN

typedef struct {
    bool is_known;
    double value;        // never negative; 0 if it is not known, or does not hold
    const char *subject; // empty if there is none
} Observation;

typedef struct {
    Observation of[OBSERVATION_COUNT];
} Observations;

// All unknown.
Observations observations_none(void);

static inline void observe(Observations *seen, ObservationId id, double value, const char *subject) {
    seen->of[id] = (Observation){true, value > 0 ? value : 0, subject ? subject : ""};
}

// `suspect` counts from 1, and 0 is the whole dump.
void observations_save(const Observations *seen, uint32_t suspect, Store *store);
// Fills in those that are not known yet, from an index whose facts have that version. What has changed its
// meaning since then is left out.
void observations_load(Observations *seen, uint32_t suspect, uint64_t version, Store *store, Arena *arena);
