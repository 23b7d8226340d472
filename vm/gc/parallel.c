// Parallel Scavenge with Parallel Old. It sizes the young generation toward a pause goal first, a throughput
// goal second and a small footprint last, and gives up when collecting takes nearly all the time and frees
// little.
#include "vm/gc/generations.h"

#include "vm/runtime/options.h"
#include "vm/runtime/scheduler.h"

enum { STRIKES_ALLOWED = 5, RATION = 64, SMALLEST_EDEN = 256 << 10 };

static struct {
    int64_t last_end;
    double pause, cost; // Recent averages: of a young pause, and of the share of time spent collecting.
    size_t first_eden;
    unsigned strikes;  // Full collections in a row that were over the overhead limit.
    unsigned rationed; // Objects that found no room in eden since the last collection.
    bool exceeded;
} policy;

static void size_young(const Collection *collection) {
    Space *eden = &generations.eden;
    size_t size = space_usage(eden).capacity;
    decay(&policy.pause, (double)(collection->end - collection->start));
    if (vm_options.max_pause_ms && policy.pause > (double)vm_options.max_pause_ms * NANOS_PER_MILLI)
        size = MAX(size - size / 4, SMALLEST_EDEN);
    else if (policy.cost > 1 / (1 + (double)vm_options.gc_time_ratio))
        size *= 2;
    else if (size > policy.first_eden)
        size -= size / 20;
    space_resize(eden, size);
    size_t survivor = MAX(space_usage(generations.to).capacity / 4 * 3, generations.evacuation.copied * 2);
    space_resize(generations.from, survivor);
    space_resize(generations.to, survivor);
}

static bool is_nearly_full(const Space *space) {
    return (size_t)(space->limit - space->top) * 100 <
           (size_t)(space->limit - space->start) * vm_options.gc_heap_free_limit;
}

static void after_collection(const Collection *collection) {
    decay(&policy.cost,
          (double)(collection->end - collection->start) / (double)(collection->end - policy.last_end));
    policy.last_end = collection->end;
    policy.rationed = 0;
    if (collection->cause != CAUSE_ALLOCATION && collection->cause != CAUSE_ERGONOMICS) return;
    if (collection->kind == EVENT_YOUNG && !collection->failure && vm_options.adaptive_sizing)
        size_young(collection);
    bool wasteful = policy.cost * 100 > (double)vm_options.gc_time_limit &&
                    is_nearly_full(&generations.old) && is_nearly_full(&generations.eden);
    policy.strikes =
        collection->kind == EVENT_FULL && wasteful && vm_options.overhead_limit ? policy.strikes + 1 : 0;
}

// As on HotSpot, the last room of a full heap is handed out a few objects for each collection. That is what
// makes a leak of small objects end at the overhead limit.
static char *allocate(size_t size, size_t *buffer_size) {
    Space *eden = &generations.eden;
    if (generations.crowded && vm_options.overhead_limit && is_nearly_full(eden)) {
        char *memory = space_allocate(eden, eden->end, size, buffer_size);
        if (memory || buffer_size || __atomic_add_fetch(&policy.rationed, 1, __ATOMIC_RELAXED) > RATION)
            return memory;
    }
    return generations_allocate(size, buffer_size);
}

static char *collect_for(size_t size) {
    // Soft references go before any OutOfMemoryError.
    if (policy.strikes >= STRIKES_ALLOWED - 1) generations_collect_full(CAUSE_ALLOCATION, true);
    policy.exceeded = policy.strikes >= STRIKES_ALLOWED;
    if (!policy.exceeded) return generations_collect_for(size);
    policy.strikes = 0;
    return NULL;
}

static bool overhead_exceeded(void) {
    return policy.exceeded;
}

static void create(void) {
    unsigned workers = (unsigned)vm_options.gc_threads;
    generations_create((GenerationsPolicy){.young_workers = workers,
                                           .full_workers = vm_options.parallel_old ? workers : 1,
                                           .sizes_young = vm_options.adaptive_sizing,
                                           .after_collection = after_collection});
    policy.first_eden = space_usage(&generations.eden).capacity;
}

const Collector PARALLEL_COLLECTOR = {
    .names = {"parallel", "Parallel", "PSYoungGen", "ParOldGen"},
    .create = create,
    .collect_for = collect_for,
    .overhead_exceeded = overhead_exceeded,
    .allocate = allocate,
    GENERATIONS_METHODS,
};
