#include "analyzer/diagnose/thread_groups.h"

#include "analyzer/heap/climb.h"
#include "analyzer/heap/names.h"
#include "analyzer/heap/threads.h"
#include "analyzer/heap/values.h"
#include "analyzer/ownership/owner.h"

enum { NOTABLE_THREADS = 100, MOST_GROUPS = 5 };

// The thread that made the pool, or that hands it a task, has it in a local too, but not in these frames.
static ObjectIndex local_of_worker_loop(const Heap *heap, uint32_t index, ClassSet classes,
                                        FieldSet or_through) {
    const Thread *thread = &threads_stacks(heap)->threads.items[index];
    const Local *locals = threads_stacks(heap)->locals.items + thread->first_local;
    for (uint32_t i = thread->local_count; i-- > 0;) {
        ObjectIndex found = heap_is(heap, locals[i].object, classes)
                                ? locals[i].object
                                : heap_reference(heap, locals[i].object, or_through);
        const Frame *frame = stacks_frame(threads_stacks(heap), index, locals[i].depth);
        if (found != NO_OBJECT && frame && frame_is(heap, frame, METHODS_WORKER_LOOP)) return found;
    }
    return NO_OBJECT;
}

ObjectIndex thread_pool(const Heap *heap, uint32_t index) {
    ObjectIndex pool =
        heap_reference(heap, threads_stacks(heap)->threads.items[index].object, FIELD_THREAD_POOL);
    return pool != NO_OBJECT ? pool : local_of_worker_loop(heap, index, CLASSES_POOL, FIELD_THREAD_POOL);
}

bool thread_is_worker(const Heap *heap, uint32_t thread) {
    const Stacks *stacks = threads_stacks(heap);
    const Frame *first = stacks_frame(stacks, thread, stacks->threads.items[thread].frame_count - 1);
    if (!first || frame_is(heap, first, METHODS_MAIN)) return false;
    return heap_origin(heap, threads_telling_frame(heap, thread, 0)->class_name) == ORIGIN_APPLICATION ||
           thread_pool(heap, thread) != NO_OBJECT;
}

// The launcher's thread takes this name to wait for the others.
static bool has_main_returned(const Heap *heap) {
    const Threads *threads = threads_list(heap);
    for (size_t i = 0; i < threads->count; i++)
        if (knowledge_has_word(heap->knowledge, WORDS_AFTER_MAIN, threads->items[i].name)) return true;
    return false;
}

bool thread_task_is_sole(Query *query, uint32_t thread) {
    const Heap *heap = query->heap;
    ObjectIndex queue = heap_reference(heap, thread_pool(heap, thread), FIELD_POOL_QUEUE);
    ObjectIndex worker = local_of_worker_loop(heap, thread, CLASSES_POOL_WORKER, NO_FIELDS);
    return queue != NO_OBJECT && collection_size(query, queue) <= 0 &&
           values_number(query, worker, FIELD_WORKER_TASKS, -1) == 0 && has_main_returned(heap);
}

bool thread_pool_is_open(Query *query, ObjectIndex pool) {
    return values_number(query, pool, FIELD_POOL_STATE, 0) < 0;
}

const char *thread_maker(const Heap *heap, ObjectIndex object, Arena *arena) {
    enum { MOST_NEAR = 64 };
    ObjectIndex near[MOST_NEAR] = {object};
    for (size_t next = 0, count = 1; next < count; next++) {
        const Class *klass = heap_class(heap, near[next]);
        if (!klass->element_type && heap_origin(heap, klass->name) != ORIGIN_PLATFORM) {
            // A lambda's class is named after the class that it is written in.
            const char *lambda = name_lambda_part(klass->name);
            return lambda ? arena_text_of(arena, klass->name, (size_t)(lambda - klass->name)) : klass->name;
        }
        Edges edges = heap_edges(heap, near[next]);
        for (uint64_t edge = edges.first; edge < edges.end && count < MOST_NEAR; edge++) {
            ObjectIndex target = heap_target(heap, edge);
            if (heap_slot(heap, edge) < SLOT_FIRST || heap_is_class(heap, target)) continue;
            // A lambda that captures nothing is one object for all its uses.
            if (heap_above(heap, COLUMN_HOLDER, target) == near[next] ||
                name_lambda_part(heap_class(heap, target)->name))
                near[count++] = target;
        }
    }
    return NULL;
}

// A forgotten pool is held only by its own workers.
static bool is_kept_for(const Heap *heap, ObjectIndex blocker, uint32_t waiter) {
    enum { MOST_STEPS = 64 };
    ObjectIndex above = blocker, pool = thread_pool(heap, waiter);
    for (unsigned steps = 0; steps < MOST_STEPS && above != NO_OBJECT; steps++) {
        if (heap_is_class(heap, above)) return true;
        uint32_t holder = threads_find(heap, above);
        if (holder != NO_THREAD)
            return holder != waiter && (pool == NO_OBJECT || thread_pool(heap, holder) != pool);
        above = heap_above(heap, COLUMN_HOLDER, above);
    }
    return false;
}

void blockers_add(Blockers *blockers, const Heap *heap, uint32_t thread) {
    enum { MOST_THREADS = 1024 };
    if (blockers->threads == MOST_THREADS) return;
    ObjectIndex object = threads_list(heap)->items[thread].object,
                blocker = heap_reference(heap, object, FIELD_THREAD_BLOCKER);
    blockers->threads++;
    blockers->are_virtual = heap_is(heap, object, CLASSES_VIRTUAL_THREAD);
    if (blocker == NO_OBJECT) return;
    if (heap_above(heap, COLUMN_DOMINATOR, blocker) == object)
        blockers->abandoned++;
    else
        blockers->kept += is_kept_for(heap, blocker, thread);
}

void blockers_observe(const Blockers *blockers, Observations *seen) {
    observe(seen, SEEN_VIRTUAL_THREADS, blockers->are_virtual, NULL);
    observe(seen, SEEN_BLOCKER_ABANDONED, (double)blockers->abandoned / MAX(blockers->threads, 1), NULL);
    observe(seen, SEEN_BLOCKER_KEPT, (double)blockers->kept / MAX(blockers->threads, 1), NULL);
}

typedef struct {
    const char *owner;
    ObjectIndex example, newest_pool;
    uint64_t threads, idle, pools, retained;
    Blockers blockers;
} Group;

static int compare_groups(const void *left_item, const void *right_item) {
    const Group *left = left_item, *right = right_item;
    return left->threads != right->threads ? COMPARE(right->threads, left->threads)
                                           : COMPARE(left->example, right->example);
}

static uint64_t group_key(const Heap *heap, uint32_t thread, const char *owner) {
    return map_text_key(owner) ^ heap_class_index(heap, threads_stacks(heap)->threads.items[thread].object);
}

static uint32_t root_thread(const Heap *heap, ObjectIndex object) {
    Trail trail = {0};
    climb_to_top(heap, COLUMN_HOLDER, object, &trail);
    uint32_t thread = threads_find(heap, trail.items[trail.count - 1]);
    pages_free(trail.items);
    return thread;
}

// What each of many forgotten threads holds is their doing. What busy ones hold in their frames is their
// work, and stays a suspect of its own.
static void absorb_what_they_hold(const Heap *heap, Findings *findings, Suspect *group) {
    if (!threads_have_piled_up(group)) return;
    bool is_idle = suspect_seen(group, SEEN_IN_IDLE_THREAD) >= MOST;
    uint64_t key = group_key(heap, threads_find(heap, group->object), group->owner), absorbed = 0, left = 0;
    size_t kept = 0;
    for (size_t i = 0; i < findings->suspects.count; i++) {
        const Suspect *suspect = &findings->suspects.items[i];
        uint32_t thread = suspect->area == AREA_HEAP && suspect_seen(suspect, SEEN_THREADS) >= PILED_THREADS
                              ? root_thread(heap, suspect->object)
                              : NO_THREAD;
        bool is_theirs = thread != NO_THREAD &&
                         group_key(heap, thread, owner_of_thread(heap, thread, &findings->arena)) == key;
        bool is_absorbed = is_theirs && (is_idle || suspect->lifetime != LIFETIME_FRAME);
        if (is_theirs) *(is_absorbed ? &absorbed : &left) += suspect->bytes;
        if (!is_absorbed) findings->suspects.items[kept++] = *suspect;
    }
    findings->suspects.count = kept;
    group->bytes = MAX(group->bytes - MIN(left, group->bytes), absorbed);
    observe(&group->seen, SEEN_WHOLE, 1, NULL);
}

static void add_group(const Heap *heap, const HoldingMap *map, Findings *findings, Group group) {
    Suspect suspect = {.area = AREA_THREADS,
                       .lifetime = LIFETIME_THREAD,
                       .seen = observations_none(),
                       .owner = group.owner,
                       .class_name = heap_class(heap, group.example)->name,
                       .object = group.example,
                       .holding = map ? holding_map_get(map, group.example) : 0,
                       .bytes = group.retained};
    static const ObservationId COUNTS[] = {SEEN_THREAD_GROUP, SEEN_GROUP, SEEN_THREADS, SEEN_AMOUNT};
    for (size_t i = 0; i < COUNT_OF(COUNTS); i++)
        observe(&suspect.seen, COUNTS[i], (double)group.threads, NULL);
    observe(&suspect.seen, SEEN_OWNER_ORIGIN, heap_origin(heap, group.owner), NULL);
    observe(&suspect.seen, SEEN_IN_IDLE_THREAD, (double)group.idle / (double)group.threads, NULL);
    observe(&suspect.seen, SEEN_POOLS, (double)group.pools, NULL);
    blockers_observe(&group.blockers, &suspect.seen);
    absorb_what_they_hold(heap, findings, &suspect);
    // The JDK's frames say nothing of who made a pool.
    if (group.pools >= PILED_THREADS && heap_origin(heap, group.owner) == ORIGIN_PLATFORM) {
        const char *maker = thread_maker(heap, group.newest_pool, &findings->arena),
                   *pool_class = heap_class(heap, group.newest_pool)->name;
        suspect.owner = maker ? maker : pool_class;
        observe(&suspect.seen, SEEN_POOL_CLASS, 1, pool_class);
    }
    ARRAY_PUSH(&findings->suspects, suspect);
}

void thread_groups_find(const Heap *heap, const HoldingMap *map, Findings *findings) {
    const Stacks *stacks = threads_stacks(heap);
    ARRAY(Group) groups = {0};
    Map places = {0}, pools = {0}, busy = {0};
    uint64_t most_busy = 0;
    for (uint32_t i = 0; i < stacks->threads.count; i++) {
        ObjectIndex thread = stacks->threads.items[i].object, pool = thread_pool(heap, i);
        const char *owner = owner_of_thread(heap, i, &findings->arena);
        uint64_t place = map_put_first(&places, group_key(heap, i, owner), groups.count);
        if (place == groups.count) ARRAY_PUSH(&groups, (Group){.owner = owner, .example = thread});
        Group *group = &groups.items[place];
        group->threads++;
        blockers_add(&group->blockers, heap, i);
        if (pool != NO_OBJECT) group->newest_pool = pool;
        group->retained += heap_get(heap, COLUMN_RETAINED, thread);
        bool is_idle = thread_is_idle(heap, i);
        group->idle += is_idle;
        uint64_t kind = pool != NO_OBJECT ? pool : group_key(heap, i, owner),
                 count = !is_idle && thread_is_worker(heap, i) ? map_add(&busy, kind, 1) : 0;
        most_busy = MAX(most_busy, count);
        group->pools += pool != NO_OBJECT && map_add(&pools, map_mix(pool, place), 1) == 1;
    }
    observe(&findings->seen, SEEN_BUSY_THREADS, (double)most_busy, NULL);
    ARRAY_SORT(&groups, compare_groups);
    for (size_t i = 0; i < MIN(groups.count, MOST_GROUPS) && groups.items[i].threads >= NOTABLE_THREADS; i++)
        add_group(heap, map, findings, groups.items[i]);
    free(groups.items);
    map_destroy(&places);
    map_destroy(&pools);
    map_destroy(&busy);
}
