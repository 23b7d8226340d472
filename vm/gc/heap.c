#include "vm/gc/heap.h"

#include "base/text.h"
#include "vm/gc/collector.h"
#include "vm/gc/history.h"
#include "vm/gc/mark.h"
#include "vm/gc/pools.h"
#include "vm/gc/references.h"
#include "vm/gc/space.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/options.h"
#include "vm/runtime/scheduler.h"

#include <errno.h>
#include <sys/mman.h>

// A thread's buffers start small and double, so that a thousand idle threads do not fill eden.
enum { SMALLEST_BUFFER = 1 << 10, LARGEST_BUFFER = 32 << 10 };
enum { STRESS_AT_START_UP = 500, STRESS_PER_FULL = 16 };
// What things cost in deterministic mode.
enum { NANOS_PER_PAUSE = 20000, BYTES_PER_POLL = 32 };

static const Collector *const COLLECTORS[] = {
    &SERIAL_COLLECTOR, &PAR_NEW_COLLECTOR,    &PARALLEL_COLLECTOR,  &CMS_COLLECTOR,
    &G1_COLLECTOR,     &MARK_SWEEP_COLLECTOR, &SEMISPACE_COLLECTOR, &MARK_COMPACT_COLLECTOR,
};

void (*heap_listener)(const Collection *collection, bool ended);

static struct {
    const Collector *collector;
    unsigned collections;
    PauseTotals totals[2];
    uint64_t allocations, stress_interval;
    bool watched;    // Every allocation comes through heap_allocate.
    bool disordered; // After a failed promotion, until the full collection.
} heap;

void *heap_side_table(size_t bytes) {
    void *table =
        mmap(NULL, bytes + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (table == MAP_FAILED) memory_exhausted(bytes);
    return table;
}

bool heap_create(Error *error) {
    for (size_t i = 0; i < COUNT_OF(COLLECTORS); i++)
        if (strcmp(COLLECTORS[i]->names.id, vm_options.collector) == 0) heap.collector = COLLECTORS[i];
    if (!heap.collector) return error_input(error, "Unknown collector '%s'", vm_options.collector);
    size_t size = vm_options.max_heap;
    void *start = (void *)CARD_TABLE_START;
    if (mmap(start, HEAP_START + size - CARD_TABLE_START, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0) != start)
        return error_environment(error, "Could not reserve enough space for a %s object heap: %s",
                                 text_bytes(size).text, strerror(errno));
    madvise((void *)HEAP_START, size, MADV_HUGEPAGE);
    object_marks.words = heap_side_table(size / BITMAP_SPAN * sizeof(uint64_t));
    object_starts.words = heap_side_table(size / BITMAP_SPAN * sizeof(uint64_t));
    if (vm_options.track_objects) history_create();
    heap.stress_interval = vm_options.stress_interval * STRESS_AT_START_UP;
    heap.watched = vm_options.stress_interval || vm_options.track_objects;
    heap.collector->create();
    return true;
}

void heap_start_threads(void) {
    if (heap.collector->background) thread_start_service(heap.collector->background);
}

const CollectorNames *heap_names(void) {
    return &heap.collector->names;
}

size_t heap_region_size(void) {
    return heap.collector->region_size ? heap.collector->region_size() : 0;
}

void heap_begin_program(void) {
    __atomic_store_n(&heap.stress_interval, vm_options.stress_interval, __ATOMIC_RELAXED);
}

int64_t heap_allocated_by(const Thread *thread) {
    // Another thread may be between two buffers.
    int64_t left = __atomic_load_n(&thread->buffer_limit, __ATOMIC_RELAXED) -
                   __atomic_load_n(&thread->buffer_top, __ATOMIC_RELAXED);
    return __atomic_load_n(&thread->allocated, __ATOMIC_RELAXED) -
           (left >= 0 && left <= LARGEST_BUFFER ? left : 0);
}

static void watch_pools(void) {
    if (!__atomic_load_n(&pools_watched, __ATOMIC_RELAXED)) return;
    vm_lock();
    pools_sample(heap_usage());
    vm_unlock();
}

static void retire_buffer(Thread *thread) {
    thread->allocated -= thread->buffer_limit - thread->buffer_top;
    hole_make(thread->buffer_top, (size_t)(thread->buffer_limit - thread->buffer_top));
    thread->buffer_top = thread->buffer_end = thread->buffer_limit = NULL;
}

void heap_flush(Thread *thread) {
    retire_buffer(thread);
    thread->buffer_size /= 4;
    mark_take_reports(thread);
}

void heap_stop_world(void) {
    world_stop();
    for (Thread *thread = threads.first; thread; thread = thread->next) heap_flush(thread);
}

// A buffer is replaced only when little of it is left, and only for an object that is small beside it.
static void refill_buffer(Thread *thread, size_t size) {
    size_t next_size = MIN(MAX(thread->buffer_size * 2, SMALLEST_BUFFER), LARGEST_BUFFER),
           granted = next_size;
    if (size > next_size / 4 || (size_t)(thread->buffer_limit - thread->buffer_top) > next_size / 32) return;
    char *start = heap.collector->allocate(size, &granted);
    if (!start) return;
    retire_buffer(thread);
    scheduler_charge(thread, granted / BYTES_PER_POLL);
    thread->buffer_size = next_size;
    thread->buffer_top = thread->buffer_end = memset(start, 0, granted);
    thread->buffer_limit = start + granted;
    thread->allocated += (int64_t)granted;
    watch_pools();
}

static char *allocate_in_buffer(Thread *thread, size_t size) {
    if (size > (size_t)(thread->buffer_limit - thread->buffer_top)) refill_buffer(thread, size);
    thread->buffer_end = thread->buffer_limit;
    char *object = (char *)heap_allocate_quickly(thread, size);
    if (heap.watched) thread->buffer_end = thread->buffer_top;
    return object;
}

static char *allocate_alone(Thread *thread, size_t size) {
    char *object = heap.collector->allocate(size, NULL);
    bool overhead = false;
    if (!object) {
        if (!exceptions_reserve) vm_fatal("cannot start: the young generation is too small");
        heap_stop_world();
        // Another thread may have collected meanwhile.
        if (!(object = heap.collector->allocate(size, NULL))) object = heap.collector->collect_for(size);
        overhead = !object && heap.collector->overhead_exceeded && heap.collector->overhead_exceeded();
        world_resume();
    }
    scheduler_charge(thread, size / BYTES_PER_POLL);
    if (object) {
        thread->allocated += (int64_t)size;
        watch_pools();
        return memset(object, 0, size);
    }
    throw_out_of_memory(thread, overhead ? AREA_GC_OVERHEAD : AREA_HEAP, size);
    return NULL;
}

static void stress(void) {
    uint64_t count = __atomic_add_fetch(&heap.allocations, 1, __ATOMIC_RELAXED);
    uint64_t interval = __atomic_load_n(&heap.stress_interval, __ATOMIC_RELAXED);
    if (count % interval || !exceptions_reserve) return;
    heap_stop_world();
    heap.collector->collect(CAUSE_STRESS, count / interval % STRESS_PER_FULL == 0);
    world_resume();
}

Object *heap_allocate(Thread *thread, size_t size) {
    if (vm_options.stress_interval) stress();
    char *object = allocate_in_buffer(thread, size);
    if (!object) object = allocate_alone(thread, size);
    if (object && vm_options.track_objects) history_record_birth(thread, object);
    return (Object *)object;
}

void heap_collect(Cause cause) {
    if (!exceptions_reserve) return;
    heap_stop_world();
    heap.collector->collect(cause, true);
    world_resume();
}

PauseTotals heap_pause_totals(bool full) {
    return heap.totals[full];
}

HeapUsage heap_usage(void) {
    HeapUsage usage = heap.collector->usage();
    usage.metaspace = loaders.metaspace_used;
    return usage;
}

size_t heap_used(HeapUsage usage) {
    return usage.eden.used + usage.survivor.used + usage.old.used + usage.humongous.used;
}

Usage heap_young(HeapUsage usage) {
    return (Usage){usage.eden.used + usage.survivor.used, usage.eden.capacity + usage.survivor.capacity};
}

size_t heap_max_capacity(void) {
    return heap.collector->max_capacity();
}

void heap_walk(ObjectVisitor *visit, void *context) {
    heap.collector->walk(visit, context);
}

void collection_begin(Collection *collection, const Collection *cycle) {
    if (vm_options.verify_heap && !event_is_concurrent(collection->kind) && !heap.disordered)
        heap_verify("before");
    collection->id = cycle ? cycle->id : heap.collections++;
    collection->before = heap_usage();
    collection->start = clock_uptime();
    if (heap_listener) heap_listener(collection, false);
}

void collection_end_phase(Collection *collection, const char *name) {
    collection->phases[collection->phase_count].name = name;
    collection->phases[collection->phase_count++].end = clock_uptime();
}

void collection_end(Collection *collection) {
    clock_spend(NANOS_PER_PAUSE);
    collection->end = clock_uptime();
    collection->after = heap_usage();
    if (heap_listener) heap_listener(collection, true);
    pools_note_collection(collection);
    if (event_is_concurrent(collection->kind)) return;
    if (collection->kind <= EVENT_FULL) {
        PauseTotals *totals = &heap.totals[collection->kind == EVENT_FULL];
        totals->count++;
        totals->nanoseconds += collection->end - collection->start;
    }
    history_now = (uint32_t)(heap.totals[false].count + heap.totals[true].count);
    references_update_clock(vm_options.max_heap - heap_used(collection->after));
    heap.disordered = collection->failure == FAILURE_PROMOTION;
    if (vm_options.verify_heap && !heap.disordered) heap_verify("after");
}
