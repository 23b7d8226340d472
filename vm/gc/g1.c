// G1. Young pauses evacuate the young regions. When enough is old, a pause also starts a marking, which goes
// on beside the program behind the snapshot barrier (object.h). Remark ends it, and Cleanup frees the empty
// regions and ranks the rest. The next young pauses are mixed: they take the old regions with the most
// garbage too, as many as are predicted to fit the pause goal.
#include "vm/gc/collector.h"

#include "vm/gc/mark.h"
#include "vm/gc/regions.h"
#include "vm/runtime/options.h"
#include "vm/runtime/scheduler.h"

// In percent: of the heap, but for the last two.
enum {
    LEAST_YOUNG = 5,
    MOST_YOUNG = 60,
    RESERVE = 10,
    GARBAGE_TOLERATED = 5,
    LIVE_WORTH_COPYING = 85,
    LEAST_CANDIDATES_PER_PAUSE = 12
};
enum { DEFAULT_PAUSE_GOAL_MS = 200 };

// The state changes only while the world is stopped. A full collection returns it to IDLE.
typedef enum { IDLE, MARKING, COUNTING } State;

static struct {
    State state;
    Collection cycle;
    Evacuation evacuation;
    size_t capacity, eden_target, survivor_limit; // In regions.
    ARRAY(Region *) candidates;                   // For mixed pauses, the best last.
    size_t least_candidates;
    // Recent averages: the cost of copying, and the share of eden that lives.
    double nanos_per_byte, survival;
} g1 = {.nanos_per_byte = 2, .survival = 0.25};

static size_t percent_of(size_t whole, size_t percent) {
    return whole * percent / 100;
}

static size_t regions_in_use(void) {
    return regions.count - regions.of_kind[REGION_FREE];
}

static size_t humongous_regions(void) {
    return regions.of_kind[REGION_HUMONGOUS] + regions.of_kind[REGION_TAIL];
}

static double bytes_per_pause(void) {
    return (double)(vm_options.max_pause_ms ? vm_options.max_pause_ms : DEFAULT_PAUSE_GOAL_MS) *
           NANOS_PER_MILLI / g1.nanos_per_byte;
}

static void resize(void) {
    g1.capacity = MIN(MAX(g1.capacity, regions_in_use() * 5 / 3 + 2), regions.count);
    size_t least = percent_of(g1.capacity, LEAST_YOUNG),
           most = g1.candidates.count ? least : percent_of(g1.capacity, MOST_YOUNG);
    size_t target =
        (size_t)MIN(bytes_per_pause() / MAX(g1.survival, 0.01) / (double)regions.size, (double)most);
    target = vm_options.young_size ? vm_options.young_size / regions.size : MAX(target, least);
    // Eden leaves room for its own survivors.
    size_t unused = g1.capacity - regions_in_use(), reserve = percent_of(g1.capacity, RESERVE) + 1;
    g1.eden_target =
        MAX(MIN(target, (size_t)((double)(unused - MIN(unused, reserve)) / (1 + g1.survival))), 1);
    g1.survivor_limit = g1.eden_target / vm_options.survivor_ratio + 1;
}

static bool is_marking_due(size_t more_bytes) {
    size_t old = (regions.of_kind[REGION_OLD] + humongous_regions()) * regions.size + more_bytes;
    return g1.state == IDLE && !g1.candidates.count &&
           old >= percent_of(g1.capacity * regions.size, vm_options.g1_occupancy);
}

static void condemn_candidates(double young_bytes) {
    double budget = bytes_per_pause() - young_bytes,
           room = (double)(regions.of_kind[REGION_FREE] * regions.size) - 2 * young_bytes;
    for (size_t taken = 0; g1.candidates.count; taken++) {
        Region *region = g1.candidates.items[g1.candidates.count - 1];
        budget -= (double)region->live;
        room -= (double)region->live;
        if (taken && (room < (double)regions.size || (budget < 0 && taken >= g1.least_candidates))) return;
        region_condemn(region);
        g1.candidates.count--;
    }
}

static void start_marking(void) {
    mark_begin_concurrent();
    mark_roots();
    FOR_EACH_REGION (region) {
        if (region->kind == REGION_SURVIVOR) space_walk(&region->space, mark_from, NULL);
    }
    snapshot_active = true;
    g1.state = MARKING;
}

static void collect_young(Cause cause, bool starts_marking) {
    Evacuation *evacuation = &g1.evacuation;
    bool mixed = g1.candidates.count;
    Collection pause = {.kind = mixed ? EVENT_MIXED : EVENT_YOUNG,
                        .cause = cause,
                        .workers = evacuation->workers,
                        .title = mixed            ? "Pause Young (Mixed)"
                                 : starts_marking ? "Pause Young (Concurrent Start)"
                                                  : "Pause Young (Normal)"};
    collection_begin(&pause, NULL);
    double young_bytes = (double)heap_young(pause.before).used;
    g1.survivor_limit += regions.of_kind[REGION_SURVIVOR]; // Those are on their way out.
    FOR_EACH_REGION (region) {
        if (region->kind == REGION_EDEN || region->kind == REGION_SURVIVOR) region_condemn(region);
    }
    condemn_candidates(young_bytes * g1.survival);
    regions_gather_remembered(evacuation);
    evacuate(evacuation);
    regions_release_condemned(evacuation);
    if (evacuation->stranded.count) pause.failure = FAILURE_EVACUATION;

    if (evacuation->copied > regions.size / 4)
        decay(&g1.nanos_per_byte, (double)(clock_uptime() - pause.start) / (double)evacuation->copied);
    if (!mixed && young_bytes > 0)
        decay(&g1.survival, pause.failure ? 1 : (double)evacuation->copied / young_bytes);
    resize();
    pause.tenuring_threshold = evacuation->tenuring_threshold =
        evacuation_next_threshold(evacuation, g1.survivor_limit * regions.size);
    if (starts_marking) start_marking();
    collection_end(&pause);
    if (!starts_marking) return;
    g1.cycle = (Collection){.kind = EVENT_CYCLE, .title = "Concurrent Mark Cycle"};
    collection_begin(&g1.cycle, NULL);
    scheduler_announce(&g1);
}

static void collect_full(Cause cause, bool clear_soft) {
    Collection pause = {
        .kind = EVENT_FULL, .title = "Pause Full", .cause = cause, .workers = g1.evacuation.workers};
    collection_begin(&pause, NULL);
    if (mark_is_concurrent) {
        mark_abandon();
        FOR_EACH_REGION (region) bitmap_clear(object_marks, region->space.start, region->space.top);
    }
    g1.state = IDLE;
    g1.candidates.count = 0;
    regions_compact(&pause, clear_soft);
    resize();
    collection_end(&pause);
}

static void remark(void) {
    Collection pause = {.kind = EVENT_REMARK, .title = "Pause Remark", .workers = g1.evacuation.workers};
    collection_begin(&pause, &g1.cycle);
    mark_finish_concurrent(pause.workers);
    FOR_EACH_REGION (region) {
        if (region->kind >= REGION_OLD) mark_forget_dead(region->space.start, region->space.top);
    }
    regions.filling[REGION_OLD] = NULL; // So that no region grows after it has been counted.
    g1.state = COUNTING;
    collection_end(&pause);
}

// Beside the program, which places nothing in an old region outside a pause. False for a region that is not
// to be counted.
static bool count_live(Region *region) {
    pthread_mutex_lock(&regions.lock);
    bool counts = region->kind == REGION_OLD && region != regions.filling[REGION_OLD];
    pthread_mutex_unlock(&regions.lock);
    if (!counts) return false;
    region->live = 0;
    FOR_EACH_IN_BITMAP (object, object_starts, region->space.start, region->space.top)
        region->live += object_size(object);
    return true;
}

static int compare_most_live_first(const void *left, const void *right) {
    const Region *a = *(Region *const *)left, *b = *(Region *const *)right;
    return a->live != b->live ? COMPARE(b->live, a->live) : COMPARE(b, a);
}

static void cleanup(void) {
    Collection pause = {.kind = EVENT_PHASE, .title = "Pause Cleanup"};
    collection_begin(&pause, &g1.cycle);
    size_t garbage = 0;
    FOR_EACH_REGION (region) {
        const Space *space = &region->space;
        if (region->kind != REGION_OLD && region->kind != REGION_HUMONGOUS) continue;
        if (bitmap_next(object_starts, space->start, space->top) == space->top) {
            region_free(region);
        } else if (region->kind == REGION_OLD &&
                   region->live < percent_of(regions.size, LIVE_WORTH_COPYING)) {
            ARRAY_PUSH(&g1.candidates, region);
            garbage += regions.size - region->live;
        }
    }
    if (garbage < percent_of(g1.capacity * regions.size, GARBAGE_TOLERATED) && !vm_options.stress_interval)
        g1.candidates.count = 0;
    ARRAY_SORT(&g1.candidates, compare_most_live_first);
    g1.least_candidates = percent_of(g1.candidates.count, LEAST_CANDIDATES_PER_PAUSE) + 1;
    g1.state = IDLE;
    resize();
    collection_end(&pause);
    collection_end(&g1.cycle);
}

// A full collection may have ended the cycle, and a young one begun the next, while this thread waited.
static void pause_if(State state, void (*pause)(void)) {
    unsigned cycle = g1.cycle.id;
    if (g1.state != state) return;
    heap_stop_world();
    if (g1.state == state && g1.cycle.id == cycle) pause();
    world_resume();
}

static void background(Thread *thread) {
    for (;;) {
        vm_lock();
        while (g1.state != MARKING) scheduler_await(thread, &g1);
        vm_unlock();
        while (g1.state == MARKING && mark_slice()) scheduler_offer(thread);
        pause_if(MARKING, remark);
        for (size_t i = 0; i < regions.count && g1.state == COUNTING; i++) {
            if (count_live(&regions.all[i])) scheduler_offer(thread);
        }
        pause_if(COUNTING, cleanup);
    }
}

static char *allocate_survivor(size_t size, size_t *buffer_size) {
    return regions_allocate(REGION_SURVIVOR, g1.survivor_limit, size, buffer_size);
}

static char *allocate_old(size_t size, size_t *buffer_size) {
    return regions_allocate(REGION_OLD, regions.count, size, buffer_size);
}

static void create(void) {
    regions_create();
    g1.capacity = vm_options.initial_heap / regions.size;
    g1.evacuation = (Evacuation){.survivor = {allocate_survivor, regions_give_back},
                                 .old = {allocate_old, regions_give_back},
                                 .workers = (unsigned)vm_options.gc_threads,
                                 .tenuring_threshold = (unsigned)vm_options.max_tenuring,
                                 .region_shift = regions.shift};
    resize();
}

static bool is_humongous(size_t size) {
    return size > regions.size / 2;
}

static char *place(size_t size, size_t *buffer_size) {
    return is_humongous(size) ? regions_allocate_humongous(size)
                              : regions_allocate(REGION_EDEN, g1.eden_target, size, buffer_size);
}

// Only a marking frees humongous objects, so allocating one may have to start it.
static char *allocate(size_t size, size_t *buffer_size) {
    if (!is_humongous(size)) return place(size, buffer_size);
    pthread_mutex_lock(&regions.lock);
    bool due = is_marking_due(size);
    pthread_mutex_unlock(&regions.lock);
    return due ? NULL : place(size, NULL);
}

static char *collect_for(size_t size) {
    collect_young(is_humongous(size) ? CAUSE_G1_HUMONGOUS : CAUSE_G1_EVACUATION,
                  is_marking_due(is_humongous(size) ? size : 0));
    char *object = place(size, NULL);
    for (int attempt = 0; !object && attempt < 2; attempt++) {
        collect_full(CAUSE_G1_COMPACTION, attempt);
        object = place(size, NULL);
    }
    return object;
}

static void collect(Cause cause, bool full) {
    if (full)
        collect_full(cause, cause_clears_soft_references(cause));
    else
        collect_young(cause, g1.state == IDLE && !g1.candidates.count);
}

static HeapUsage usage(void) {
    pthread_mutex_lock(&regions.lock);
    size_t used[REGION_KINDS] = {0}, size = regions.size, eden = regions.of_kind[REGION_EDEN];
    FOR_EACH_REGION (region) used[region->kind] += space_usage(&region->space).used;
    HeapUsage usage = {
        .eden = {eden * size, MAX(g1.eden_target, eden) * size},
        .survivor = {used[REGION_SURVIVOR], regions.of_kind[REGION_SURVIVOR] * size},
        .old = {used[REGION_OLD], regions.of_kind[REGION_OLD] * size},
        .humongous = {humongous_regions() * size, humongous_regions() * size},
        .capacity = MAX(g1.capacity, regions_in_use()) * size,
    };
    pthread_mutex_unlock(&regions.lock);
    return usage;
}

static size_t max_capacity(void) {
    return regions.count * regions.size;
}

static size_t region_size(void) {
    return regions.size;
}

static void walk(ObjectVisitor *visit, void *context) {
    FOR_EACH_REGION (region) space_walk(&region->space, visit, context);
}

const Collector G1_COLLECTOR = {
    .names = {.id = "g1", .title = "G1"},
    .create = create,
    .allocate = allocate,
    .collect_for = collect_for,
    .collect = collect,
    .usage = usage,
    .max_capacity = max_capacity,
    .walk = walk,
    .region_size = region_size,
    .background = background,
};
