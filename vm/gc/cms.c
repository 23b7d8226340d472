// Concurrent Mark Sweep. ParNew collects the young generation; the old one is a free list, which a thread
// marks and sweeps beside the program.
//
// Marking uses incremental update: a store into an object that has been traced dirties its card, and the
// remark pause traces the objects on such cards again. A young collection cleans cards, so it saves them
// first.
#include "vm/gc/generations.h"

#include "vm/gc/cards.h"
#include "vm/gc/free_list.h"
#include "vm/gc/mark.h"
#include "vm/runtime/options.h"
#include "vm/runtime/scheduler.h"

enum { SWEEP_SLICE = 256 << 10 };

// The state changes only while the world is stopped, or under the VM lock. Any full collection returns it to
// IDLE.
typedef enum { IDLE, REQUESTED, MARKING, SWEEPING } State;

static struct {
    State state;
    Collection cycle;
    uint8_t *saved_cards;
    unsigned sweeps_since_compaction;

    pthread_mutex_t lock; // For the rest.
    FreeList free;
    char *swept, *sweep_end;
    size_t unswept_free; // What was free before the sweep, and it has not found again yet.
} cms = {.lock = PTHREAD_MUTEX_INITIALIZER, .free = {.space = &generations.old}};

static Space *const old = &generations.old;

// With cms.lock held. False if nothing is left to sweep.
static bool sweep_slice(void) {
    if (cms.swept == cms.sweep_end) return false;
    size_t free_before = cms.free.bytes;
    cms.swept = free_list_sweep(&cms.free, object_starts, cms.swept, cms.swept + SWEEP_SLICE, cms.sweep_end);
    cms.unswept_free -=
        cms.swept == cms.sweep_end ? cms.unswept_free : MIN(cms.unswept_free, cms.free.bytes - free_before);
    return true;
}

// Whoever needs memory sweeps for it, rather than wait.
static char *allocate_old(size_t size, size_t *buffer_size) {
    pthread_mutex_lock(&cms.lock);
    char *memory;
    while (!(memory = free_list_take(&cms.free, size, buffer_size)) && sweep_slice()) {
    }
    if (!memory && (memory = space_allocate(old, old->limit, size, buffer_size)))
        space_resize(old, space_usage(old).capacity);
    pthread_mutex_unlock(&cms.lock);
    return memory;
}

static void give_back_old(char *start, char *end) {
    pthread_mutex_lock(&cms.lock);
    free_list_add(&cms.free, start, end);
    pthread_mutex_unlock(&cms.lock);
}

static Usage old_usage(void) {
    pthread_mutex_lock(&cms.lock);
    Usage usage = space_usage(old);
    usage.used -= cms.free.bytes + cms.unswept_free;
    pthread_mutex_unlock(&cms.lock);
    return usage;
}

static size_t cards_in_use(void) {
    return round_up(space_usage(old).used, CARD_SIZE) / CARD_SIZE;
}

static void save_cards(void) {
    const uint8_t *cards = card_of(old->start);
    for (size_t i = cms.state == MARKING ? cards_in_use() : 0; i--;) cms.saved_cards[i] |= cards[i];
}

static void mark_from_dirty_cards(void) {
    save_cards();
    char *done = old->start;
    for (size_t i = 0, count = cards_in_use(); i < count; i++) {
        char *start = old->start + i * CARD_SIZE, *end = MIN(start + CARD_SIZE, old->top);
        if (!cms.saved_cards[i] || done >= end) continue;
        char *first = done < start ? bitmap_previous(object_starts, old->start, start) : NULL;
        FOR_EACH_IN_BITMAP (object, object_starts, MAX(first, done), end) {
            if (bitmap_has(object_marks, object)) mark_from(object, NULL);
            done = (char *)object + object_size(object);
        }
    }
}

static void mark_from_roots_and_young(void) {
    mark_roots();
    space_walk(&generations.eden, mark_from, NULL);
    space_walk(generations.from, mark_from, NULL);
    space_walk(generations.to, mark_from, NULL);
}

static void begin_marking(void) {
    memset(cms.saved_cards, 0, space_usage(old).capacity / CARD_SIZE);
    cms.state = MARKING;
    mark_begin_concurrent();
    mark_from_roots_and_young();
}

static void finish_marking(unsigned workers) {
    mark_finish_concurrent(workers);
    mark_forget_dead(old->start, old->top);
    cms.state = SWEEPING;
    cms.unswept_free = cms.free.bytes;
    free_list_forget(&cms.free);
    cms.swept = old->start;
    cms.sweep_end = old->top;
}

static void initial_mark(void) {
    heap_stop_world();
    if (cms.state == REQUESTED) {
        cms.cycle = (Collection){.kind = EVENT_CYCLE};
        collection_begin(&cms.cycle, NULL);
        Collection pause = {.kind = EVENT_PHASE, .title = "Pause Initial Mark"};
        collection_begin(&pause, &cms.cycle);
        begin_marking();
        collection_end(&pause);
    }
    world_resume();
}

static void remark(void) {
    heap_stop_world();
    if (cms.state == MARKING) {
        Collection pause = {
            .kind = EVENT_REMARK, .title = "Pause Remark", .workers = (unsigned)vm_options.gc_threads};
        collection_begin(&pause, &cms.cycle);
        mark_from_roots_and_young();
        mark_from_dirty_cards();
        finish_marking(pause.workers);
        collection_end(&pause);
    }
    world_resume();
}

static bool sweep_beside_program(void) {
    pthread_mutex_lock(&cms.lock);
    bool more = sweep_slice();
    pthread_mutex_unlock(&cms.lock);

    return more;
}

static void run_phase(Thread *thread, State state, const char *title, bool (*slice)(void)) {
    if (cms.state != state) return;
    Collection phase = {.kind = EVENT_CONCURRENT_PHASE, .title = title};
    vm_lock();
    collection_begin(&phase, &cms.cycle);
    vm_unlock();
    while (cms.state == state && slice()) scheduler_offer(thread);
    vm_lock();
    collection_end(&phase);
    vm_unlock();
}

static void background(Thread *thread) {
    for (;;) {
        vm_lock();
        while (cms.state != REQUESTED) scheduler_await(thread, &cms);
        vm_unlock();
        initial_mark();
        run_phase(thread, MARKING, "Concurrent Mark", mark_slice);
        remark();
        run_phase(thread, SWEEPING, "Concurrent Sweep", sweep_beside_program);
        heap_stop_world();
        if (cms.state == SWEEPING) {
            cms.state = IDLE;
            space_grow_for(old, old_usage().used);
            collection_end(&cms.cycle);
        }
        world_resume();
    }
}

// A failed promotion, or a last attempt, leaves no choice.
static bool may_skip_compaction(const Collection *collection, bool clear_soft) {
    if (collection->cause != CAUSE_ALLOCATION || clear_soft || generations.evacuation.stranded.count ||
        generations.crowded)
        return false;
    return !vm_options.cms_compacts ||
           cms.sweeps_since_compaction < vm_options.cms_full_gcs_before_compaction;
}

static void collect_full(Collection *collection, bool clear_soft) {
    if (cms.state != IDLE && collection->cause == CAUSE_ALLOCATION)
        collection->failure = FAILURE_CONCURRENT_MODE;
    if (cms.state == MARKING) {
        mark_abandon();
        bitmap_clear(object_marks, old->start, old->top);
    }
    if (may_skip_compaction(collection, clear_soft)) {
        begin_marking();
        finish_marking(1);
        collection_end_phase(collection, "Mark");
        while (sweep_slice()) {
        }
        collection_end_phase(collection, "Sweep");
        cms.sweeps_since_compaction++;
    } else {
        generations_compact(collection, clear_soft);
        free_list_forget(&cms.free);
        cms.swept = cms.sweep_end;
        cms.unswept_free = cms.sweeps_since_compaction = 0;
    }
    cms.state = IDLE;
}

// A cycle starts at the set occupancy, or earlier if the next few young collections would otherwise not fit.
static void consider_cycle(const Collection *collection) {
    Usage usage = collection->after.old;
    size_t room = (size_t)(old->limit - old->start) - usage.used;
    bool due = usage.used * 100 >= usage.capacity * vm_options.cms_occupancy ||
               room < 3 * generations.expected_promotion;
    if (cms.state != IDLE || collection->kind != EVENT_YOUNG || !(due || collection->cause == CAUSE_STRESS))
        return;
    cms.state = REQUESTED;
    scheduler_announce(&cms);
}

static void create(void) {
    generations_create((GenerationsPolicy){.young_workers = (unsigned)vm_options.gc_threads,
                                           .full_workers = 1,
                                           .old = {allocate_old, give_back_old},
                                           .old_usage = old_usage,
                                           .collect_full = collect_full,
                                           .before_young = save_cards,
                                           .after_collection = consider_cycle});
    cms.saved_cards = heap_side_table(vm_options.max_heap / CARD_SIZE);
}

const Collector CMS_COLLECTOR = {
    .names = {"cms", "Concurrent Mark Sweep", "ParNew", "CMS"},
    .create = create,
    .collect_for = generations_collect_for,
    .background = background,
    .allocate = generations_allocate,
    GENERATIONS_METHODS,
};
