#include "analyzer/heap/threads.h"

#include "analyzer/heap/names.h"
#include "analyzer/heap/thread_names.h"
#include "analyzer/heap/values.h"

#include <assert.h>
#include <string.h>

// A thread with no more locals is searched rather than put in the map.
enum { FEW_LOCALS = 200 };
// A thread that waits for work does so this near the top of its stack.
enum { IDLE_FRAMES = 12 };

// The bits of JVMTI's thread state, which Thread.threadStatus holds. The first match names it.
static const struct {
    int64_t bit;
    const char *name;
} STATES[] = {
    {0x4, "RUNNABLE"}, {0x400, "BLOCKED"}, {0x10, "WAITING"}, {0x20, "TIMED_WAITING"}, {0x2, "TERMINATED"}};

static uint64_t local_key(ObjectIndex thread_object, ObjectIndex object) {
    return (uint64_t)thread_object << 32 | object;
}

static void load_threads(const Heap *heap, HeapCache *cache) {
    Stacks stacks = {0};
    stacks_load_threads(&stacks, heap->store, heap->object_count, &cache->arena);
    cache->threads = stacks.threads;
    for (size_t i = 0; i < cache->threads.count; i++) {
        Thread *thread = &cache->threads.items[i];
        map_put(&cache->threads_by_object, thread->object, i);
        // An index of release 0.1.0 has whole names.
        thread->name = thread_name_cut(heap->knowledge, thread->name, &cache->arena);
    }
    cache_publish(cache, CACHE_THREADS);
}

const Threads *threads_list(const Heap *heap) {
    HeapCache *cache = heap->cache;
    if (cache_has(cache, CACHE_FRAMES)) return &cache->stacks.threads;
    if (cache_claim(cache, CACHE_THREADS)) load_threads(heap, cache);
    return &cache->threads;
}

static void load_frames(const Heap *heap, HeapCache *cache) {
    Stacks *stacks = &cache->stacks;
    const Threads *threads = threads_list(heap);
    for (size_t i = 0; i < threads->count; i++) LONG_ARRAY_PUSH(&stacks->threads, threads->items[i]);
    stacks_load_frames(stacks, heap->store, heap->object_count, &cache->arena);
    cache->telling_depths = arena_new(&cache->arena, stacks->frames.count, sizeof *cache->telling_depths);
    for (size_t i = 0; i < stacks->locals.count; i++) {
        const Local *local = &stacks->locals.items[i];
        const Thread *thread = &stacks->threads.items[local->thread];
        uint64_t key = local_key(thread->object, local->object);
        if (thread->local_count > FEW_LOCALS &&
            (local->depth != NO_FRAME || !map_has(&cache->locals_by_object, key)))
            map_put(&cache->locals_by_object, key, i);
    }
    cache_publish(cache, CACHE_FRAMES);
}

const Stacks *threads_stacks(const Heap *heap) {
    if (cache_claim(heap->cache, CACHE_FRAMES)) load_frames(heap, heap->cache);
    return &heap->cache->stacks;
}

static const char *read_name(Query *query, const Thread *thread, size_t most, Arena *arena) {
    return values_string(query, heap_reference(query->heap, thread->object, FIELD_THREAD_NAME), most, arena);
}

void threads_read_whole_names(Query *query) {
    assert(query->heap->cache->open_queries == 1);
    const Threads *threads = threads_list(query->heap);
    for (Thread *thread = threads->items; thread < threads->items + threads->count; thread++) {
        const char *name = thread_name_is_cut(thread->name)
                               ? read_name(query, thread, SIZE_MAX, &query->heap->cache->arena)
                               : NULL;
        if (name) thread->name = name;
    }
}

static void read_details(Query *query, Thread *thread) {
    const Heap *heap = query->heap;
    const char *name = read_name(query, thread, THREAD_NAME_CHARACTERS, &query->arena);
    thread->name =
        name ? arena_text(&heap->cache->arena, thread_name_cut(heap->knowledge, name, &query->arena)) : "";
    thread->is_virtual = heap_is(heap, thread->object, CLASSES_VIRTUAL_THREAD);
    // Since virtual threads came, a platform thread keeps these in a holder.
    ObjectIndex holder = heap_reference(heap, thread->object, FIELD_THREAD_HOLDER);
    if (holder == NO_OBJECT) holder = thread->object;
    thread->is_daemon = thread->is_virtual || values_number(query, holder, FIELD_THREAD_DAEMON, 0);
    int64_t status = values_number(query, holder, FIELD_THREAD_STATUS, 0);
    for (size_t i = COUNT_OF(STATES); i-- > 0;)
        if (status & STATES[i].bit) thread->state = STATES[i].name;
    if (thread->is_virtual)
        thread->state =
            heap_reference(heap, thread->object, FIELD_CARRIER_THREAD) == NO_OBJECT ? "UNMOUNTED" : "MOUNTED";
}

void threads_record_details(Query *query) {
    assert(query->heap->cache->open_queries == 1);
    const Stacks *stacks = threads_stacks(query->heap);
    for (size_t i = 0; i < stacks->threads.count; i++) read_details(query, &stacks->threads.items[i]);
    stacks_save_thread_details(stacks, query->heap->store);
}

uint32_t threads_find(const Heap *heap, ObjectIndex thread_object) {
    threads_list(heap);
    return (uint32_t)map_get(&heap->cache->threads_by_object, thread_object);
}

uint32_t threads_out_of_memory(const Heap *heap) {
    const Threads *threads = threads_list(heap);
    for (uint32_t i = 0; i < threads->count; i++)
        if (threads->items[i].ran_out_of_memory) return i;
    return NO_THREAD;
}

FailingStack threads_failing_stack(const Heap *heap) {
    uint32_t index = threads_out_of_memory(heap);
    if (index == NO_THREAD && threads_list(heap)->count > 0) return (FailingStack){0};
    const Stacks *stacks = threads_stacks(heap);
    return index == NO_THREAD
               ? (FailingStack){stacks->frames.items, stacks->frames.count}
               : (FailingStack){stacks_frame(stacks, index, 0), stacks->threads.items[index].frame_count};
}

// The outermost frame's local comes last and wins. One with no frame is taken only if there is no other.
const Local *threads_find_local(const Heap *heap, ObjectIndex thread_object, ObjectIndex object) {
    const Stacks *stacks = threads_stacks(heap);
    uint64_t place = map_get(&heap->cache->locals_by_object, local_key(thread_object, object));
    if (place != MAP_MISSING) return &stacks->locals.items[place];
    uint32_t index = threads_find(heap, thread_object);
    const Thread *thread = index == NO_THREAD ? NULL : &stacks->threads.items[index];
    const Local *found = NULL;
    for (uint32_t i = 0; thread && thread->local_count <= FEW_LOCALS && i < thread->local_count; i++) {
        const Local *local = &stacks->locals.items[thread->first_local + i];
        if (local->object == object && (local->depth != NO_FRAME || !found)) found = local;
    }
    return found;
}

// A lambda's generated frame names no code that a developer could open.
static Origin frame_origin(const Heap *heap, const Frame *frame) {
    Origin origin = heap_origin(heap, frame->class_name);
    return origin > ORIGIN_PLATFORM && name_lambda_part(frame->class_name) ? ORIGIN_PLATFORM : origin;
}

const Frame *frames_most_telling(const Heap *heap, const Frame *frames, size_t count) {
    const Frame *best = frames;
    Origin origin = ORIGIN_PLATFORM;
    for (const Frame *frame = frames; frame < frames + count && origin != ORIGIN_APPLICATION; frame++) {
        if (frame_origin(heap, frame) <= origin) continue;
        origin = frame_origin(heap, frame);
        best = frame;
    }
    return best;
}

// For all depths at once, since a search from each would be quadratic in a deep stack. Threads that do
// this at the same time store the same values.
static void find_telling_depths(const Heap *heap, const Frame *frames, uint32_t count,
                                _Atomic uint32_t *depths) {
    Origin best_origin = ORIGIN_PLATFORM, origin = ORIGIN_PLATFORM;
    for (uint32_t depth = count, best = 0; depth-- > 0;) {
        if (depth + 1 == count || frames[depth].class_name != frames[depth + 1].class_name)
            origin = frame_origin(heap, &frames[depth]);
        if (origin >= best_origin) best = depth;
        best_origin = MAX(best_origin, origin);
        atomic_store_explicit(&depths[depth], best + 1, memory_order_relaxed);
    }
}

const Frame *threads_telling_frame(const Heap *heap, uint32_t thread, uint32_t depth) {
    const Stacks *stacks = threads_stacks(heap);
    const Thread *owner = &stacks->threads.items[thread];
    if (depth >= owner->frame_count) return NULL;
    const Frame *frames = &stacks->frames.items[owner->first_frame];
    _Atomic uint32_t *depths = &heap->cache->telling_depths[owner->first_frame];
    if (!depths[depth]) find_telling_depths(heap, frames, owner->frame_count, depths);
    return &frames[depths[depth] - 1];
}

const char *frame_method(const Heap *heap, const Frame *frame, Arena *arena) {
    return arena_format(arena, "%s.%s", heap_stable_name(heap, frame->class_name, arena), frame->method);
}

const char *threads_method(Query *query, const Frame *frame) {
    // The stacks keep each text once, so its address stands for it.
    uint64_t key = map_mix(map_mix((uintptr_t)frame->class_name, 0), (uintptr_t)frame->method);
    if (!map_has(&query->method_names, key))
        map_put(&query->method_names, key, (uintptr_t)frame_method(query->heap, frame, &query->arena));
    return (const char *)(uintptr_t)map_get(&query->method_names, key);
}

const char *frame_text(const Heap *heap, const Frame *frame, Arena *arena) {
    const char *method = frame_method(heap, frame, arena);
    if (frame->line == HPROF_LINE_NATIVE) return arena_format(arena, "%s(Native Method)", method);
    if (!frame->file[0]) return arena_format(arena, "%s(Unknown Source)", method);
    if (frame->line <= 0) return arena_format(arena, "%s(%s)", method, frame->file);
    return arena_format(arena, "%s(%s:%d)", method, frame->file, frame->line);
}

bool frame_is(const Heap *heap, const Frame *frame, MethodSet methods) {
    return knowledge_has_method(heap->knowledge, methods, frame->class_name, frame->method);
}

bool thread_is_idle(const Heap *heap, uint32_t thread) {
    const Stacks *stacks = threads_stacks(heap);
    const Frame *frame;
    // Past the JDK's frames, only a library's own may say so.
    bool is_past_the_jdk = false;
    for (uint32_t depth = 0; depth < IDLE_FRAMES && (frame = stacks_frame(stacks, thread, depth)); depth++) {
        Origin origin = heap_origin(heap, frame->class_name);
        if ((origin != ORIGIN_PLATFORM || !is_past_the_jdk) && frame_is(heap, frame, METHODS_IDLE))
            return !stacks->threads.items[thread].ran_out_of_memory;
        if (origin == ORIGIN_APPLICATION) break;
        is_past_the_jdk |= origin != ORIGIN_PLATFORM;
    }
    return false;
}
