#include "vm/gc/history.h"

#include "vm/gc/collector.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/options.h"

#include <string.h>
#include <sys/mman.h>

enum { RECENT_SETS = 1 << 13, RECENT_WAYS = 4, RECENT_TRACE_BITS = 24 };

History *history_table;
AllocationTraces history_traces;
TraceFrames history_frames;
uint32_t history_now;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Map trace_by_hash; // Traces are told apart by a 64-bit hash of their program counters.
static Map frame_by_point;

// Read without the lock. Each entry has the upper bits of a hash above its trace, and a set's newest is
// first.
static _Alignas(RECENT_WAYS * sizeof(uint64_t)) uint64_t recent[RECENT_SETS][RECENT_WAYS];

void history_create(void) {
    size_t size = vm_options.max_heap / 16 * sizeof(History);
    history_table = heap_side_table(size);
    madvise(history_table, size, MADV_HUGEPAGE);
}

TraceFrame history_describe(const Frame *frame) {
    const Method *method = frame->method;
    const Class *class = method->owner;
    return (TraceFrame){class->name,
                        method->name,
                        method->descriptor,
                        classfile_text_attribute(&class->file, class->file.attributes, "SourceFile"),
                        class,
                        code_point_line(code_point_of(frame))};
}

static uint32_t find_or_add_frame(const Frame *frame) {
    uint64_t index = map_put_first(&frame_by_point, code_point_of(frame), history_frames.count);
    if (index == history_frames.count) ARRAY_PUSH(&history_frames, history_describe(frame));
    return (uint32_t)index;
}

static uint32_t find_or_add_trace(uint64_t hash, const Frame *frames) {
    pthread_mutex_lock(&lock);
    uint64_t index = map_put_first(&trace_by_hash, hash, history_traces.count);
    if (index == history_traces.count) {
        AllocationTrace trace = {0};
        for (const Frame *frame = frames; frame < frames + TRACE_DEPTH; frame++)
            if (frame->method && !frame->method->hidden)
                trace.frames[trace.depth++] = find_or_add_frame(frame);
        ARRAY_PUSH(&history_traces, trace);
    }
    pthread_mutex_unlock(&lock);
    return (uint32_t)index;
}

// This runs at every allocation, and a library's hash would cost more than all the rest. It reads on
// into the stack's padding, because the end of a loop of varying length is often mispredicted.
static uint64_t hash_frames(const Frame *frames) {
    uint64_t hash = 0;
#pragma GCC unroll TRACE_DEPTH
    for (size_t i = 0; i < TRACE_DEPTH; i++)
        hash = (hash << 7 | hash >> 57) +
               ((uintptr_t)frames[i].pc + ((uintptr_t)frames[i].method << 20)) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

__attribute__((noinline)) static uint32_t remember_trace(uint64_t tag, uint64_t hash, const Frame *frames) {
    uint32_t trace = find_or_add_trace(hash, frames);
    uint64_t *set = recent[hash % RECENT_SETS], entry = tag | trace;
    for (size_t way = 0; !(trace >> RECENT_TRACE_BITS) && way < RECENT_WAYS; way++) {
        uint64_t older = __atomic_load_n(&set[way], __ATOMIC_RELAXED);
        __atomic_store_n(&set[way], entry, __ATOMIC_RELAXED);
        entry = older;
    }
    return trace;
}

// An entry with the right tag gives the least difference. Taking the least needs no branch on which way it
// is, so the program runs on while the set is still being fetched.
static uint32_t trace_of(const Frame *frames) {
    uint64_t hash = hash_frames(frames), tag = (hash >> RECENT_TRACE_BITS | 1) << RECENT_TRACE_BITS;
    uint64_t *set = recent[hash % RECENT_SETS], least = UINT64_MAX;
    for (size_t way = 0; way < RECENT_WAYS; way++) {
        uint64_t difference = __atomic_load_n(&set[way], __ATOMIC_RELAXED) ^ tag;
        least = MIN(least, difference);
    }
    return least >> RECENT_TRACE_BITS ? remember_trace(tag, hash, frames) : (uint32_t)least;
}

void history_record_birth(const Thread *thread, const void *object) {
    *history_of(object) = (History){trace_of(thread->frame), history_now, history_now};
}

void history_forget_code(void) {
    if (history_table) memset(recent, 0, sizeof recent);
    map_destroy(&trace_by_hash);
    map_destroy(&frame_by_point);
    trace_by_hash = frame_by_point = (Map){0};
}
