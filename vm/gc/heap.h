// The heap, as the rest of the VM sees it. The collectors behind it are in collector.h.
#pragma once

#include "base/error.h"
#include "vm/runtime/thread.h"

typedef struct {
    size_t used, capacity;
} Usage;

typedef struct {
    Usage eden, survivor, old, humongous; // A collector without generations has only `old`.
    size_t capacity, metaspace;
    size_t old_limit; // 0 if the old objects may fill the whole heap.
} HeapUsage;

typedef enum {
    CAUSE_NONE,
    CAUSE_ALLOCATION,
    CAUSE_EXPLICIT,
    CAUSE_METASPACE,
    CAUSE_METASPACE_LAST,
    CAUSE_DUMP,
    CAUSE_STRESS,
    CAUSE_ERGONOMICS,
    CAUSE_G1_EVACUATION,
    CAUSE_G1_HUMONGOUS,
    CAUSE_G1_COMPACTION,
    CAUSE_COUNT
} Cause;

typedef enum {
    EVENT_YOUNG,
    EVENT_MIXED,
    EVENT_FULL,
    EVENT_REMARK,
    EVENT_PHASE,
    EVENT_CYCLE,
    EVENT_CONCURRENT_PHASE
} EventKind;
typedef enum { FAILURE_NONE, FAILURE_PROMOTION, FAILURE_CONCURRENT_MODE, FAILURE_EVACUATION } Failure;

enum { MAX_PHASES = 4 };

static inline bool event_is_concurrent(EventKind kind) {
    return kind >= EVENT_CYCLE;
}

// A pause, a concurrent cycle, or a part of one.
typedef struct {
    EventKind kind;
    const char *title; // "Pause Young (Mixed)". A cycle may have none.
    Cause cause;
    Failure failure;
    unsigned id, workers;
    int64_t start, end; // Uptimes.
    HeapUsage before, after;
    unsigned phase_count, tenuring_threshold;
    struct {
        const char *name;
        int64_t end;
    } phases[MAX_PHASES];
} Collection;

// Told when a collection starts and when it ends, with the VM lock held.
extern void (*heap_listener)(const Collection *collection, bool ended);

// How the chosen collector appears in logs.
typedef struct {
    const char *id, *title;
    const char *young, *old; // The names of its generations; NULL if it has no such.
} CollectorNames;

bool heap_create(Error *error);
// Once there is a first thread.
void heap_start_threads(void);
const CollectorNames *heap_names(void);
// 0 unless the heap is made of regions.
size_t heap_region_size(void);
// Start-up is over. Until now -XX:GCStressInterval collects far less often.
void heap_begin_program(void);

// Zeroed memory from the thread's buffer, or NULL. Never collects.
static inline Object *heap_allocate_quickly(Thread *thread, size_t size) {
    char *start = thread->buffer_top;
    if (size > (size_t)(thread->buffer_end - start)) return NULL;
    thread->buffer_top = start + size;
    return (Object *)start;
}

// Zeroed memory, or OutOfMemoryError. The caller writes the header at once.
Object *heap_allocate(Thread *thread, size_t size);
// With the VM lock held: gives up the thread's buffers.
void heap_flush(Thread *thread);
// The bytes of all the objects that a thread has made. It is exact for the caller and for a stopped thread.
int64_t heap_allocated_by(const Thread *thread);
// A full collection.
void heap_collect(Cause cause);
// As world_stop, and leaves the heap fit to be walked.
void heap_stop_world(void);

typedef struct {
    int64_t count, nanoseconds;
} PauseTotals;

// Of the full collections, or of the young and mixed ones.
PauseTotals heap_pause_totals(bool full);
HeapUsage heap_usage(void);
size_t heap_used(HeapUsage usage);
Usage heap_young(HeapUsage usage);
// As Runtime.maxMemory.
size_t heap_max_capacity(void);

typedef void ObjectVisitor(Object *object, void *context);
// After heap_stop_world: visits every object, live or dead, in the order of their addresses.
void heap_walk(ObjectVisitor *visit, void *context);

// References that the collector has cleared, for the Reference Handler thread. Guarded by the VM lock, and
// announced under its own address.
extern Object *heap_pending_references;
