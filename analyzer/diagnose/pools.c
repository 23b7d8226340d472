#include "analyzer/diagnose/pools.h"

#include "analyzer/heap/names.h"
#include "analyzer/heap/threads.h"
#include "analyzer/heap/values.h"
#include "base/text.h"

#include <string.h>

enum { NOTABLE_THREADS = 100 };

bool pools_thread_is_idle(Heap *heap, uint32_t thread) {
    const Stacks *stacks = threads_stacks(heap);
    const Frame *frame;
    for (uint32_t depth = 0; (frame = stacks_frame(stacks, thread, depth)) &&
                             heap_origin(heap, frame->class_name) == ORIGIN_PLATFORM;
         depth++)
        if (knowledge_has_method(heap->knowledge, METHODS_IDLE, frame->class_name, frame->method))
            return !stacks->threads.items[thread].ran_out_of_memory;
    return false;
}

// An idle pool thread has no frame of the application, so the pool's own loop has to name it.
static const char *thread_owner(Heap *heap, uint32_t index, Arena *arena) {
    const Thread *thread = &threads_stacks(heap)->threads.items[index];
    const Frame *frame = threads_telling_frame(heap, index, 0);
    if (frame && heap_origin(heap, frame->class_name) != ORIGIN_PLATFORM)
        return frame_method(heap, frame, arena);
    for (uint32_t depth = thread->frame_count; depth-- > 0;) {
        frame = stacks_frame(threads_stacks(heap), index, depth);
        if (strcmp(frame->method, "run") != 0 && strcmp(frame->method, "runWith") != 0)
            return frame_method(heap, frame, arena);
    }
    return heap_class(heap, thread->object)->name;
}

// The thread that made the pool, or that hands it a task, has it in a local too, but not in these frames.
static ObjectIndex local_of_worker_loop(Heap *heap, uint32_t index, ClassSet classes) {
    const Thread *thread = &threads_stacks(heap)->threads.items[index];
    const Local *locals = threads_stacks(heap)->locals.items + thread->first_local;
    for (uint32_t i = 0; i < thread->local_count; i++) {
        const Frame *frame = stacks_frame(threads_stacks(heap), index, locals[i].depth);
        if (frame &&
            knowledge_has_method(heap->knowledge, METHODS_WORKER_LOOP, frame->class_name, frame->method) &&
            heap_is(heap, locals[i].object, classes))
            return locals[i].object;
    }
    return NO_OBJECT;
}

ObjectIndex pools_of_thread(Heap *heap, uint32_t index) {
    ObjectIndex thread = threads_stacks(heap)->threads.items[index].object;
    return heap_field(heap, thread, FIELD_THREAD_POOL) ? heap_reference(heap, thread, FIELD_THREAD_POOL)
                                                       : local_of_worker_loop(heap, index, CLASSES_POOL);
}

// The launcher's thread takes this name to wait for the others.
static bool has_main_returned(Heap *heap) {
    const Threads *threads = threads_list(heap);
    for (size_t i = 0; i < threads->count; i++)
        if (strcmp(threads->items[i].name, "DestroyJavaVM") == 0) return true;
    return false;
}

bool pools_task_is_sole(Heap *heap, uint32_t thread) {
    ObjectIndex queue = heap_reference(heap, pools_of_thread(heap, thread), FIELD_POOL_QUEUE);
    ObjectIndex worker = local_of_worker_loop(heap, thread, CLASSES_POOL_WORKER);
    return queue != NO_OBJECT && collection_size(heap, queue) <= 0 &&
           values_number(heap, worker, FIELD_WORKER_TASKS, -1) == 0 && has_main_returned(heap);
}

bool pools_is_open(Heap *heap, ObjectIndex pool) {
    return values_number(heap, pool, FIELD_POOL_STATE, 0) < 0;
}

static int compare_groups(const void *left_item, const void *right_item) {
    const Suspect *left = left_item, *right = right_item;
    double left_count = suspect_fact(left, FACT_GROUP), right_count = suspect_fact(right, FACT_GROUP);
    return left_count != right_count ? COMPARE(right_count, left_count)
                                     : COMPARE(left->object, right->object);
}

void pools_find_piles(Heap *heap, Findings *findings) {
    enum { MOST_GROUPS = 5 };
    const Stacks *stacks = threads_stacks(heap);
    if (stacks->threads.count < NOTABLE_THREADS) return;
    ARRAY(Suspect) groups = {0};
    Map places = {0}, pools = {0};
    for (uint32_t i = 0; i < stacks->threads.count; i++) {
        const Thread *thread = &stacks->threads.items[i];
        Suspect like = {.area = AREA_THREADS,
                        .tenure = TENURE_THREAD,
                        .facts = facts_none(),
                        .owner = thread_owner(heap, i, &findings->arena),
                        .class_name = heap_class(heap, thread->object)->name,
                        .object = thread->object};
        uint64_t place = map_put_first(
            &places, map_text_key(like.owner) ^ heap_class_index(heap, thread->object), groups.count);
        if (place == groups.count) ARRAY_PUSH(&groups, like);
        Suspect *group = &groups.items[place];
        Fact *facts = group->facts.of;
        group->retained += heap_get(heap, COLUMN_RETAINED, thread->object);
        facts[FACT_AMOUNT].value = facts[FACT_THREADS].value = ++facts[FACT_GROUP].value;
        facts[FACT_IN_IDLE_THREAD].value += pools_thread_is_idle(heap, i);
        ObjectIndex pool = pools_of_thread(heap, i);
        facts[FACT_POOLS].value += pool != NO_OBJECT && map_add(&pools, pool, 1) == 1;
    }
    ARRAY_SORT(&groups, compare_groups);
    for (size_t i = 0;
         i < MIN(groups.count, MOST_GROUPS) && suspect_fact(&groups.items[i], FACT_GROUP) >= NOTABLE_THREADS;
         i++) {
        Facts *facts = &groups.items[i].facts;
        facts->of[FACT_IN_IDLE_THREAD].value /= facts->of[FACT_GROUP].value;
        ARRAY_PUSH(&findings->suspects, groups.items[i]);
    }
    free(groups.items);
    map_destroy(&places);
    map_destroy(&pools);
}
