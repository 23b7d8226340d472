#include "analyzer/heap/threads.h"

#include "analyzer/heap/names.h"
#include "analyzer/heap/values.h"

#include <string.h>

enum { LONGEST_NAME = 200 };

// The bits of JVMTI's thread state, which Thread.threadStatus holds. The first match names it.
static const struct {
    int64_t bit;
    const char *name;
} STATES[] = {
    {0x4, "RUNNABLE"}, {0x400, "BLOCKED"}, {0x10, "WAITING"}, {0x20, "TIMED_WAITING"}, {0x2, "TERMINATED"}};

static uint64_t local_key(ObjectIndex thread_object, ObjectIndex object) {
    return (uint64_t)thread_object << 32 | object;
}

const Stacks *threads_stacks(Heap *heap) {
    if (heap->stacks) return heap->stacks;
    Stacks *stacks = heap->stacks = arena_new(&heap->arena, 1, sizeof *stacks);
    *stacks = stacks_load(heap->store, heap->object_count, &heap->arena);
    for (size_t i = 0; i < stacks->threads.count; i++)
        map_put(&heap->threads_by_object, stacks->threads.items[i].object, i);
    // Deeper frames come later and replace the others, except that a local with no frame says least.
    for (size_t i = 0; i < stacks->locals.count; i++) {
        const Local *local = &stacks->locals.items[i];
        uint64_t key = local_key(stacks->threads.items[local->thread].object, local->object);
        if (local->depth != NO_FRAME || !map_has(&heap->locals_by_object, key))
            map_put(&heap->locals_by_object, key, i);
    }
    return stacks;
}

static void read_details(Heap *heap, Thread *thread) {
    const char *name =
        values_string(heap, heap_reference(heap, thread->object, "name"), LONGEST_NAME, &heap->arena);
    thread->name = name ? name : "";
    thread->is_virtual = heap_is_instance_of(heap, thread->object, "java.lang.BaseVirtualThread");
    // Since virtual threads came, a platform thread keeps these in a holder.
    ObjectIndex holder = heap_reference(heap, thread->object, "holder");
    if (!heap_is_instance_of(heap, holder, "java.lang.Thread$FieldHolder")) holder = thread->object;
    thread->is_daemon = thread->is_virtual || values_number(heap, holder, "daemon", 0);
    int64_t status = values_number(heap, holder, "threadStatus", 0);
    for (size_t i = COUNT_OF(STATES); i-- > 0;)
        if (status & STATES[i].bit) thread->state = STATES[i].name;
    if (thread->is_virtual)
        thread->state =
            heap_reference(heap, thread->object, "carrierThread") == NO_OBJECT ? "UNMOUNTED" : "MOUNTED";
}

void threads_record_details(Heap *heap) {
    const Stacks *stacks = threads_stacks(heap);
    for (size_t i = 0; i < stacks->threads.count; i++) read_details(heap, &stacks->threads.items[i]);
    stacks_save_thread_details(stacks, heap->store);
}

uint32_t threads_find(Heap *heap, ObjectIndex thread_object) {
    threads_stacks(heap);
    return (uint32_t)map_get(&heap->threads_by_object, thread_object);
}

uint32_t threads_out_of_memory(Heap *heap) {
    const Stacks *stacks = threads_stacks(heap);
    for (uint32_t i = 0; i < stacks->threads.count; i++)
        if (stacks->threads.items[i].ran_out_of_memory) return i;
    return NO_THREAD;
}

FailingStack threads_failing_stack(Heap *heap) {
    const Stacks *stacks = threads_stacks(heap);
    if (stacks->threads.count == 0) return (FailingStack){stacks->frames.items, stacks->frames.count};
    uint32_t index = threads_out_of_memory(heap);
    return index == NO_THREAD
               ? (FailingStack){0}
               : (FailingStack){stacks_frame(stacks, index, 0), stacks->threads.items[index].frame_count};
}

const Local *threads_find_local(Heap *heap, ObjectIndex thread_object, ObjectIndex object) {
    const Stacks *stacks = threads_stacks(heap);
    uint64_t place = map_get(&heap->locals_by_object, local_key(thread_object, object));
    return place == MAP_MISSING ? NULL : &stacks->locals.items[place];
}

const Frame *frames_most_telling(const Frame *frames, size_t count) {
    const Frame *best = frames;
    Origin origin = ORIGIN_PLATFORM;
    for (const Frame *frame = frames; frame < frames + count && origin != ORIGIN_APPLICATION; frame++) {
        if (name_origin(frame->class_name) <= origin || strstr(frame->class_name, "$$Lambda")) continue;
        origin = name_origin(frame->class_name);
        best = frame;
    }
    return best;
}

const Frame *threads_telling_frame(Heap *heap, uint32_t thread, uint32_t depth) {
    const Stacks *stacks = threads_stacks(heap);
    const Frame *first = stacks_frame(stacks, thread, depth);
    return first ? frames_most_telling(first, stacks->threads.items[thread].frame_count - depth) : NULL;
}

const char *frame_method(const Frame *frame, Arena *arena) {
    return arena_format(arena, "%s.%s", name_stable(frame->class_name, arena), frame->method);
}

const char *frame_text(const Frame *frame, Arena *arena) {
    const char *method = frame_method(frame, arena);
    if (frame->line == HPROF_LINE_NATIVE) return arena_format(arena, "%s(Native Method)", method);
    if (!frame->file[0]) return arena_format(arena, "%s(Unknown Source)", method);
    if (frame->line <= 0) return arena_format(arena, "%s(%s)", method, frame->file);
    return arena_format(arena, "%s(%s:%d)", method, frame->file, frame->line);
}
