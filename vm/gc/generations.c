#include "vm/gc/generations.h"

#include "vm/gc/cards.h"
#include "vm/gc/compact.h"
#include "vm/gc/mark.h"
#include "vm/runtime/options.h"

Generations generations;
static Generations *const heap = &generations;

static size_t whole_chunks(size_t size) {
    return MAX(size / CHUNK_SIZE, 1) * CHUNK_SIZE;
}

static size_t survivor_size(size_t young_size) {
    return whole_chunks(young_size / (vm_options.survivor_ratio + 2));
}

static size_t young_size_for(size_t heap_size) {
    size_t size = vm_options.young_size ? vm_options.young_size : heap_size / (vm_options.new_ratio + 1);
    return MAX(whole_chunks(MIN(size, vm_options.max_heap - CHUNK_SIZE)), (size_t)3 * CHUNK_SIZE);
}

static void resize_young(size_t size) {
    space_resize(&heap->eden, size - 2 * survivor_size(size));
    space_resize(heap->from, survivor_size(size));
    space_resize(heap->to, survivor_size(size));
}

static char *allocate_survivor(size_t size, size_t *buffer_size) {
    return space_allocate(heap->to, heap->to->end, size, buffer_size);
}

static void give_back_survivor(char *start, char *end) {
    space_give_back(heap->to, start, end);
}

// Promotion may grow the old generation.
static char *allocate_promoted(size_t size, size_t *buffer_size) {
    return space_allocate(&heap->old, heap->old.limit, size, buffer_size);
}

static void give_back_promoted(char *start, char *end) {
    space_give_back(&heap->old, start, end);
}

void generations_create(GenerationsPolicy policy) {
    size_t young = young_size_for(vm_options.max_heap), survivor = survivor_size(young);
    size_t initial_young = young_size_for(vm_options.initial_heap);
    heap->policy = policy;
    heap->eden = space_new((char *)HEAP_START, 0, young - 2 * survivor);
    *(heap->from = &heap->survivors[0]) = space_new(heap->eden.limit, 0, survivor);
    *(heap->to = &heap->survivors[1]) = space_new(heap->from->limit, 0, survivor);
    heap->old =
        space_new(heap->to->limit, vm_options.initial_heap - MIN(initial_young, vm_options.initial_heap),
                  vm_options.max_heap - young);
    resize_young(initial_young);
    chunks_set(heap->eden.start, heap->old.start, CHUNK_YOUNG);
    chunks_set(heap->old.start, heap->old.limit, CHUNK_OLD);
    heap->evacuation = (Evacuation){
        .survivor = {allocate_survivor, give_back_survivor},
        .old = policy.old.allocate ? policy.old : (Destination){allocate_promoted, give_back_promoted},
        .workers = policy.young_workers,
        .tenuring_threshold = (unsigned)vm_options.max_tenuring,
    };
}

static char *allocate_old(size_t size) {
    char *object = heap->policy.old.allocate ? heap->policy.old.allocate(size, NULL)
                                             : space_allocate(&heap->old, heap->old.end, size, NULL);
    if (object) mark_new_old_object(object, true);
    return object;
}

static bool is_large(size_t size) {
    return size > space_usage(&heap->eden).capacity ||
           (vm_options.pretenure_size && size >= vm_options.pretenure_size);
}

char *generations_allocate(size_t size, size_t *buffer_size) {
    if (!buffer_size && is_large(size)) return allocate_old(size);
    char *memory = space_allocate(&heap->eden, heap->eden.end, size, buffer_size);
    if (memory || !heap->crowded) return memory;
    memory = space_allocate(heap->from, heap->from->end, size, buffer_size);
    return memory || buffer_size ? memory : allocate_old(size);
}

static Usage old_usage(void) {
    return heap->policy.old_usage ? heap->policy.old_usage() : space_usage(&heap->old);
}

// The estimate rises at once and falls slowly, since a failed promotion costs more than a needless full
// collection.
static void note_promotion(size_t bytes) {
    heap->expected_promotion = MAX(bytes, (heap->expected_promotion + bytes) / 2);
}

// The promotion guarantee: there is room for all that is young, or at least for what is usually promoted.
static bool can_collect_young(void) {
    size_t room = (size_t)(heap->old.limit - heap->old.start) - old_usage().used;
    size_t young = space_usage(&heap->eden).used + space_usage(heap->from).used;
    return heap->to->top == heap->to->start &&
           (room >= young || (room >= heap->expected_promotion && !heap->crowded));
}

static void finish(Collection *collection) {
    collection_end(collection);
    if (heap->policy.after_collection) heap->policy.after_collection(collection);
}

// False if a promotion failed. The young spaces are then in disorder, and only a full collection can follow.
static bool collect_young(Cause cause) {
    Evacuation *evacuation = &heap->evacuation;
    Collection collection = {
        .kind = EVENT_YOUNG, .title = "Pause Young", .cause = cause, .workers = evacuation->workers};
    collection_begin(&collection, NULL);
    if (heap->policy.before_young) heap->policy.before_young();
    chunks_set(heap->eden.start, heap->eden.top, CHUNK_YOUNG | CHUNK_CONDEMNED);
    chunks_set(heap->from->start, heap->from->top, CHUNK_YOUNG | CHUNK_CONDEMNED);
    cards_visit_dirty(heap->old.start, heap->old.start, heap->old.top, evacuation_remember, evacuation);
    evacuate(evacuation);
    chunks_set(heap->eden.start, heap->eden.top, CHUNK_YOUNG);
    chunks_set(heap->from->start, heap->from->top, CHUNK_YOUNG);

    space_resize(&heap->old, space_usage(&heap->old).capacity);
    note_promotion(evacuation->promoted);
    if (evacuation->stranded.count) {
        collection.failure = FAILURE_PROMOTION;
    } else {
        space_clear(&heap->eden);
        space_clear(heap->from);
        Space *emptied = heap->from;
        heap->from = heap->to;
        heap->to = emptied;
        heap->crowded = false;
        evacuation->tenuring_threshold =
            evacuation_next_threshold(evacuation, space_usage(heap->to).capacity);
    }
    collection.tenuring_threshold = evacuation->tenuring_threshold;
    finish(&collection);
    return !collection.failure;
}

void generations_compact(Collection *collection, bool clear_soft) {
    CompactedSpace spaces[] = {
        {.space = &heap->old}, {.space = &heap->eden}, {.space = heap->from}, {.space = heap->to}};
    cards_set(heap->old.start, heap->old.top, false);
    heap->evacuation.stranded.count = 0;
    compact_heap(spaces, COUNT_OF(spaces), collection, clear_soft);
    heap->crowded = heap->eden.top > heap->eden.start || heap->from->top > heap->from->start;
    if (heap->crowded) cards_set(heap->old.start, heap->old.top, true);
    note_promotion(spaces[1].live + spaces[2].live);
}

void generations_collect_full(Cause cause, bool clear_soft) {
    Collection collection = {
        .kind = EVENT_FULL, .title = "Pause Full", .cause = cause, .workers = heap->policy.full_workers};
    collection_begin(&collection, NULL);
    (heap->policy.collect_full ? heap->policy.collect_full : generations_compact)(&collection, clear_soft);
    size_t capacity = space_usage(&heap->old).capacity;
    space_grow_for(&heap->old, old_usage().used);
    size_t grown = space_usage(&heap->old).capacity;
    if (grown > capacity || heap->old.end == heap->old.limit) {
        size_t young =
            heap->old.end == heap->old.limit ? vm_options.max_heap : grown + grown / vm_options.new_ratio;
        if (!heap->policy.sizes_young) resize_young(young_size_for(young));
    }
    finish(&collection);
}

void generations_collect(Cause cause, bool full) {
    if (full || !can_collect_young() || !collect_young(cause))
        generations_collect_full(cause, cause_clears_soft_references(cause));
}

// Uses any space that has room, growing it if need be.
static char *allocate_anywhere(size_t size) {
    char *object = generations_allocate(size, NULL);
    if (object) return object;
    if (heap->policy.old.allocate && (object = allocate_old(size))) return object;
    Space *order[] = {&heap->old, &heap->eden};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        Space *space = order[i];
        if (size > (size_t)(space->limit - space->top)) continue;
        space_grow_for(space, space_usage(space).used + size);
        return space == &heap->old ? allocate_old(size) : space_allocate(space, space->end, size, NULL);
    }
    return NULL;
}

char *generations_collect_for(size_t size) {
    const char *old_end = heap->old.end;
    char *object = NULL;
    // If promotion made the old generation grow, it is time to see how much of it is garbage.
    if (can_collect_young() && collect_young(CAUSE_ALLOCATION) &&
        (heap->old.end == old_end || heap->policy.old.allocate))
        object = generations_allocate(size, NULL);
    for (int attempt = 0; !object && attempt < 2; attempt++) {
        generations_collect_full(attempt || !heap->policy.sizes_young ? CAUSE_ALLOCATION : CAUSE_ERGONOMICS,
                                 attempt);
        // A full collection that only swept has left the young generation as it was.
        bool young_left = !heap->crowded && heap->eden.top > heap->eden.start;
        if (!young_left || (can_collect_young() && collect_young(CAUSE_ALLOCATION)))
            object = allocate_anywhere(size);
    }
    return object;
}

HeapUsage generations_usage(void) {
    HeapUsage usage = {
        .eden = space_usage(&heap->eden), .survivor = space_usage(heap->from), .old = old_usage()};
    usage.old_limit = (size_t)(heap->old.limit - heap->old.start);
    usage.capacity = usage.eden.capacity + usage.survivor.capacity + usage.old.capacity;
    return usage;
}

size_t generations_max_capacity(void) {
    return vm_options.max_heap - (size_t)(heap->to->limit - heap->to->start);
}

void generations_walk(ObjectVisitor *visit, void *context) {
    const Space *spaces[] = {&heap->eden, &heap->survivors[0], &heap->survivors[1], &heap->old};
    for (size_t i = 0; i < COUNT_OF(spaces); i++) space_walk(spaces[i], visit, context);
}
