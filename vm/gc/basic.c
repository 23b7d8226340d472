// The three basic algorithms, each on a heap without generations: mark-sweep, semispace and mark-compact.
#include "vm/gc/collector.h"

#include "vm/gc/compact.h"
#include "vm/gc/evacuate.h"
#include "vm/gc/free_list.h"
#include "vm/gc/mark.h"
#include "vm/runtime/options.h"

typedef void Algorithm(Collection *collection, bool clear_soft);

static struct {
    Algorithm *algorithm;
    Space space, reserve; // Only semispace has a reserve.
    FreeList free;        // Only mark-sweep fills it.
    pthread_mutex_t lock;
} heap = {.free = {.space = &heap.space}, .lock = PTHREAD_MUTEX_INITIALIZER};

static void mark_sweep(Collection *collection, bool clear_soft) {
    char *top = heap.space.top;
    mark_heap(1, clear_soft);
    collection_end_phase(collection, "Mark");
    free_list_forget(&heap.free);
    free_list_sweep(&heap.free, object_marks, heap.space.start, top, top);
    bitmap_clear(object_marks, heap.space.start, top);
    collection_end_phase(collection, "Sweep");
}

static char *allocate_copy(size_t size, size_t *buffer_size) {
    return space_allocate(&heap.reserve, heap.reserve.limit, size, buffer_size);
}

static void give_back_copy(char *start, char *end) {
    space_give_back(&heap.reserve, start, end);
}

static void semispace(Collection *collection, bool clear_soft) {
    Evacuation evacuation = {.survivor = {allocate_copy, give_back_copy},
                             .workers = 1,
                             .tenuring_threshold = MAX_AGE + 1,
                             .whole_heap = true,
                             .clear_soft = clear_soft};
    Space emptied = heap.space;
    chunks_set(emptied.start, emptied.top, CHUNK_CONDEMNED);
    evacuate(&evacuation);
    chunks_set(emptied.start, emptied.top, 0);
    space_clear(&emptied);
    heap.space = heap.reserve;
    heap.reserve = emptied;
    space_resize(&heap.space, space_usage(&emptied).capacity);
    collection_end_phase(collection, "Copy");
}

static void mark_compact(Collection *collection, bool clear_soft) {
    compact_heap(&(CompactedSpace){.space = &heap.space}, 1, collection, clear_soft);
}

static void create(Algorithm *algorithm, size_t spaces) {
    heap.algorithm = algorithm;
    heap.space =
        space_new((char *)HEAP_START, vm_options.initial_heap / spaces, vm_options.max_heap / spaces);
    if (spaces > 1) heap.reserve = space_new(heap.space.limit, 0, vm_options.max_heap / spaces);
}

static void create_mark_sweep(void) {
    create(mark_sweep, 1);
}

static void create_semispace(void) {
    create(semispace, 2);
}

static void create_mark_compact(void) {
    create(mark_compact, 1);
}

static char *allocate(size_t size, size_t *buffer_size) {
    pthread_mutex_lock(&heap.lock);
    char *memory = heap.free.bytes ? free_list_take(&heap.free, size, buffer_size) : NULL;
    pthread_mutex_unlock(&heap.lock);
    return memory ? memory : space_allocate(&heap.space, heap.space.end, size, buffer_size);
}

static HeapUsage usage(void) {
    pthread_mutex_lock(&heap.lock);
    Usage space = space_usage(&heap.space);
    space.used -= heap.free.bytes;
    pthread_mutex_unlock(&heap.lock);
    return (HeapUsage){.old = space, .capacity = space.capacity};
}

static void collect_all(Cause cause, bool clear_soft) {
    Collection collection = {.kind = EVENT_FULL, .title = "Pause Full", .cause = cause, .workers = 1};
    collection_begin(&collection, NULL);
    heap.algorithm(&collection, clear_soft);
    space_grow_for(&heap.space, usage().old.used);
    collection_end(&collection);
}

static void collect(Cause cause, bool full) {
    (void)full;
    collect_all(cause, cause_clears_soft_references(cause));
}

static char *collect_for(size_t size) {
    char *object = NULL;
    for (int attempt = 0; !object && attempt < 2; attempt++) {
        collect_all(CAUSE_ALLOCATION, attempt);
        if ((object = allocate(size, NULL)) || size > (size_t)(heap.space.limit - heap.space.top)) continue;
        space_grow_for(&heap.space, space_usage(&heap.space).used + size);
        object = allocate(size, NULL);
    }
    return object;
}

static size_t max_capacity(void) {
    return (size_t)(heap.space.limit - heap.space.start);
}

static void walk(ObjectVisitor *visit, void *context) {
    space_walk(&heap.space, visit, context);
}

#define BASIC_METHODS                                                                                        \
    .allocate = allocate, .collect_for = collect_for, .collect = collect, .usage = usage,                    \
    .max_capacity = max_capacity, .walk = walk

const Collector MARK_SWEEP_COLLECTOR = {
    .names = {.id = "marksweep", .title = "Mark Sweep"}, .create = create_mark_sweep, BASIC_METHODS};
const Collector SEMISPACE_COLLECTOR = {
    .names = {.id = "semispace", .title = "Semispace"}, .create = create_semispace, BASIC_METHODS};
const Collector MARK_COMPACT_COLLECTOR = {
    .names = {.id = "markcompact", .title = "Mark Compact"}, .create = create_mark_compact, BASIC_METHODS};
