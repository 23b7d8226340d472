// What the threads say about a suspect: whether it is work in progress, and whose.
#include "analyzer/diagnose/probe.h"

#include "analyzer/diagnose/thread_groups.h"
#include "analyzer/heap/names.h"
#include "analyzer/heap/threads.h"
#include "base/text.h"

#include <string.h>

// A library that owns a thread has its loop in these outermost frames. Further in, it is doing a piece of
// work.
enum { LIBRARY_LOOP_FRAMES = 4 };

// The frame is, or is only called by, the loop that a thread runs for its whole life. A pool's task is not,
// unless the pool is there to run just that. With `is_any_name`, only its callers must be named like loops.
static bool is_lasting_frame(const Probe *probe, uint32_t thread, uint32_t depth, bool is_any_name) {
    const Heap *heap = probe->query->heap;
    const Stacks *stacks = threads_stacks(heap);
    bool is_task = thread_pool(heap, thread) != NO_OBJECT, is_called_by_application = false;
    for (uint32_t at = stacks->threads.items[thread].frame_count, library_frames = 0; at-- > depth;) {
        const Frame *frame = stacks_frame(stacks, thread, at);
        is_task |= at > depth && frame_is(heap, frame, METHODS_WORKER_LOOP);
        Origin origin = heap_origin(heap, frame->class_name);
        if (frame_is(heap, frame, METHODS_THREAD_ENTRY) || name_lambda_part(frame->class_name)) {
            is_called_by_application |= origin == ORIGIN_APPLICATION;
        } else if (origin == ORIGIN_APPLICATION) {
            if (!(is_any_name && at == depth) && !probe_finds_word(probe, WORDS_LOOP, frame->method))
                return false;
            is_called_by_application = true;
        } else if (origin == ORIGIN_LIBRARY
                       ? is_called_by_application || ++library_frames > LIBRARY_LOOP_FRAMES
                       : is_called_by_application && at == depth) {
            return false;
        }
    }
    return !is_task || thread_task_is_sole(probe->query, thread);
}

// A job mostly runs in `main`, in a pool or under a framework. A thread of its own is more often for a loop.
static bool is_own_thread(const Heap *heap, uint32_t thread, uint32_t depth) {
    const Stacks *stacks = threads_stacks(heap);
    for (uint32_t at = depth; at < stacks->threads.items[thread].frame_count; at++) {
        const Frame *frame = stacks_frame(stacks, thread, at);
        if (frame_is(heap, frame, METHODS_WORKER_LOOP) || frame_is(heap, frame, METHODS_MAIN) ||
            heap_origin(heap, frame->class_name) == ORIGIN_LIBRARY)
            return false;
    }
    return thread_pool(heap, thread) == NO_OBJECT && !stacks->threads.items[thread].is_virtual;
}

static void probe_frame(const Probe *probe, uint32_t thread) {
    Query *query = probe->query;
    const Heap *heap = query->heap;
    const Chain *chain = &probe->chain;
    ObjectIndex held = chain->steps[1].object;
    const Local *local = threads_find_local(heap, chain->steps[0].object, held);
    if (!local || local->depth == NO_FRAME) return;
    // A task that repeats leaves its queue only while it runs, so what it refers to outlives the call.
    bool repeats = values_number(query, held, FIELD_TASK_PERIOD, 0) != 0;
    bool is_lasting = is_lasting_frame(probe, thread, local->depth, false);
    observe(probe->seen, SEEN_IN_LASTING_FRAME, is_lasting, NULL);
    observe(probe->seen, SEEN_IN_OUTER_FRAME, is_lasting_frame(probe, thread, local->depth, true), NULL);
    observe(probe->seen, SEEN_IN_OWN_THREAD, is_own_thread(heap, thread, local->depth), NULL);
    const Frame *frame = stacks_frame(threads_stacks(heap), thread, local->depth);
    if (frame && probe_is_application(probe, frame->class_name) &&
        probe_finds_word(probe, WORDS_ENDLESS, frame->method))
        observe(probe->seen, SEEN_IN_NAMED_LOOP, 1, frame_method(heap, frame, probe->arena));
    // A program that is meant to end has to shut its pool down.
    if (values_available(query))
        observe(probe->seen, SEEN_IN_ENDLESS_TASK,
                repeats || (is_lasting && thread_pool_is_open(query, thread_pool(heap, thread))), NULL);
    for (size_t i = 2; i < chain->count; i++) {
        Link link = chain->steps[i].link;
        if (link.kind == LINK_FIELD && (int)i <= chain->owner)
            observe(probe->seen, SEEN_BEHIND_FIELD, 1, NULL);
    }
}

static void probe_failing_stack(const Probe *probe) {
    const Heap *heap = probe->query->heap;
    const char *owner = probe->suspect->owner, *dot = strrchr(owner, '.');
    FailingStack stack = threads_failing_stack(probe->query->heap);
    for (size_t depth = 0; dot && depth < stack.count; depth++) {
        const Frame *frame = &stack.frames[depth];
        if (heap_origin(heap, frame->class_name) != ORIGIN_APPLICATION) continue;
        size_t length = (size_t)(dot - owner);
        // A library's table is loaded by whichever of the application's methods calls it.
        bool is_owners = strncmp(frame->class_name, owner, length) == 0 && !frame->class_name[length];
        if (!is_owners && heap_origin(heap, owner) != ORIGIN_LIBRARY) continue;
        // A constructor that adds its own object to a static list is no initializer of that list.
        bool is_static = suspect_seen(probe->suspect, SEEN_OWNER_KIND) == LINK_STATIC;
        bool is_only_one = suspect_seen(probe->suspect, SEEN_GROUP) <= 1;
        if (strcmp(frame->method, "<clinit>") == 0 ||
            (strcmp(frame->method, "<init>") == 0 && is_owners && !is_static && is_only_one))
            observe(probe->seen, SEEN_BEING_INITIALIZED, 1, frame_method(heap, frame, probe->arena));
        else if (frame->method[0] != '<' && probe_finds_word(probe, WORDS_LOADING, frame->method))
            observe(probe->seen, SEEN_BEING_LOADED, 1, frame_method(heap, frame, probe->arena));
    }
}

// The threads that are like this one: of its class, and in a pool if it is.
static void probe_like_threads(const Probe *probe, uint32_t example) {
    const Heap *heap = probe->query->heap;
    const Stacks *stacks = threads_stacks(heap);
    const Thread *model = &stacks->threads.items[example];
    bool is_group = suspect_seen(probe->suspect, SEEN_THREADS) > 1,
         is_pooled = thread_pool(heap, example) != NO_OBJECT;
    Map pools = {0};
    Blockers blockers = {0};
    double like = 0, idle = 0;
    for (uint32_t i = 0; i < stacks->threads.count; i++) {
        if (i != example && (!is_group || heap_class(heap, stacks->threads.items[i].object) !=
                                              heap_class(heap, model->object)))
            continue;
        ObjectIndex pool = thread_pool(heap, i);
        if ((pool != NO_OBJECT) != is_pooled) continue;
        if (is_pooled) map_put(&pools, pool, 1);
        like++;
        blockers_add(&blockers, heap, i);
        idle += thread_is_idle(heap, i);
    }
    observe(probe->seen, SEEN_IN_IDLE_THREAD, thread_is_idle(heap, example) ? idle / like : 0, NULL);
    observe(probe->seen, SEEN_POOLS, (double)pools.count, NULL);
    blockers_observe(&blockers, probe->seen);
    map_destroy(&pools);
}

// A library may keep the state of a running call in a lasting object, as a session keeps its current query.
// The calls then have the objects of the chain in hand, one after another.
static void probe_running_call(const Probe *probe, uint32_t failing) {
    enum { LEAST_STEPS = 2 };
    const Heap *heap = probe->query->heap;
    ObjectIndex thread = threads_stacks(heap)->threads.items[failing].object;
    unsigned in_hand = 0;
    const char *field = NULL;
    for (const Step *step = probe->chain.steps + 1; step + 1 < probe->chain.steps + probe->chain.count;
         step++) {
        if (!threads_find_local(heap, thread, step->object)) continue;
        in_hand++;
        const char *name = step->link.name;
        if (step->link.kind == LINK_FIELD &&
            (knowledge_has_field(heap->knowledge, FIELD_CURRENT_CALL, name) ||
             (probe_is_application(probe, name) &&
              probe_finds_word(probe, WORDS_CURRENT, name_simple_member(name)))))
            field = name;
    }
    if (field && in_hand >= LEAST_STEPS) observe(probe->seen, SEEN_IN_HAND, 1, field);
}

// Where each of many objects has a ThreadLocal of its own, their holder is the cause, unless that is a thread
// too.
static void probe_thread_locals(const Probe *probe) {
    enum { MANY_EACH = 16, MOST_STEPS = 64 };
    const Heap *heap = probe->query->heap;
    const Suspect *suspect = probe->suspect;
    ObjectIndex entry = heap_above(heap, COLUMN_HOLDER, suspect->object);
    if (!heap_is(heap, entry, CLASSES_THREAD_LOCAL_ENTRY) ||
        suspect_seen(suspect, SEEN_GROUP) < MANY_EACH * MAX(suspect_seen(suspect, SEEN_THREADS), 1))
        return;
    ObjectIndex above = heap_reference(heap, entry, FIELD_REFERENT);
    bool is_kept = above != NO_OBJECT;
    for (unsigned steps = 0; above != NO_OBJECT && steps < MOST_STEPS;
         steps++, above = heap_above(heap, COLUMN_HOLDER, above))
        is_kept &= !heap_is(heap, above, CLASSES_THREAD_LOCAL_ENTRY);
    observe(probe->seen, SEEN_KEPT_THREAD_LOCALS, is_kept, NULL);
}

// While the JVM makes an array of arrays, it has that in no local yet.
static void claim_unfinished_array(const Probe *probe) {
    const Heap *heap = probe->query->heap;
    FailingStack stack = threads_failing_stack(heap);
    Suspect *suspect = probe->suspect;
    if (stack.count == 0 || probe->chain.count > 2 ||
        !text_ends_with(heap_class(heap, probe->chain.steps[0].object)->name, "[][]") ||
        strcmp(suspect_subject(suspect, SEEN_OWNER_KIND), UNLISTED_ROOT_NAMES[UNLISTED_OTHER]) != 0)
        return;
    suspect->lifetime = LIFETIME_FRAME;
    suspect->owner = frame_method(heap, frames_most_telling(heap, stack.frames, stack.count), probe->arena);
    observe(probe->seen, SEEN_OWNER_KIND, LINK_LOCAL, NULL);
    observe(probe->seen, SEEN_OWNER_ORIGIN, heap_origin(heap, suspect->owner), NULL);
    observe(probe->seen, SEEN_IN_FAILING_THREAD, 1, NULL);
}

void probe_holder(const Probe *probe) {
    claim_unfinished_array(probe);
    const Heap *heap = probe->query->heap;
    uint32_t failing = threads_out_of_memory(heap), thread = threads_find(heap, probe->chain.steps[0].object);
    observe(probe->seen, SEEN_BEING_INITIALIZED, 0, NULL);
    observe(probe->seen, SEEN_BEING_LOADED, 0, NULL);
    probe_failing_stack(probe);
    if (failing != NO_THREAD) probe_running_call(probe, failing);
    if (thread == NO_THREAD || probe->suspect->lifetime == LIFETIME_STATIC) return;
    observe(probe->seen, SEEN_IN_FAILING_THREAD, thread == failing, NULL);
    probe_like_threads(probe, thread);
    probe_thread_locals(probe);
    if (probe->suspect->lifetime == LIFETIME_FRAME && probe->chain.count > 1) probe_frame(probe, thread);
}
