#include "vm/gc/history.h"

#include "vm/gc/collector.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/options.h"

#include <string.h>
#include <sys/mman.h>

enum { TRACE_DEPTH = 16, RECENT_COUNT = 1 << 14, RECENT_TRACE_BITS = 24 };

History *history_table;
AllocationTraces history_traces;
uint32_t history_now;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Map trace_by_hash; // Traces are told apart by a 64-bit hash of their program counters.

// Read without the lock. Each entry has the upper bits of a hash above its trace.
static uint64_t recent[RECENT_COUNT];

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

static uint32_t find_or_add_trace(uint64_t hash, const Frame *frame, const Frame *end) {
    pthread_mutex_lock(&lock);
    uint64_t trace = map_put_first(&trace_by_hash, hash, history_traces.count);
    if (trace == history_traces.count) {
        TraceFrame *described = memory_new(TRACE_DEPTH, sizeof *described);
        uint32_t depth = 0;
        for (; frame < end; frame++)
            if (frame->method && !frame->method->hidden) described[depth++] = history_describe(frame);
        ARRAY_PUSH(&history_traces, (AllocationTrace){depth, described});
    }
    pthread_mutex_unlock(&lock);
    return (uint32_t)trace;
}

// This runs at every allocation, and a library's hash would cost more than all the rest.
static uint64_t hash_frames(const Frame *frame, const Frame *end) {
    uint64_t hash = 0;
    for (; frame < end; frame++)
        hash = (hash << 7 | hash >> 57) +
               ((uintptr_t)frame->pc + ((uintptr_t)frame->method << 20)) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

void history_record_birth(const Thread *thread, const void *object) {
    const Frame *end = thread->frame + MIN(thread->frames_end - thread->frame, TRACE_DEPTH);
    uint64_t hash = hash_frames(thread->frame, end), tag = hash >> RECENT_TRACE_BITS << RECENT_TRACE_BITS;
    uint64_t *entry = &recent[hash % RECENT_COUNT], trace = __atomic_load_n(entry, __ATOMIC_RELAXED) ^ tag;
    if (trace >> RECENT_TRACE_BITS || !tag) {
        trace = find_or_add_trace(hash, thread->frame, end);
        if (!(trace >> RECENT_TRACE_BITS)) __atomic_store_n(entry, tag | trace, __ATOMIC_RELAXED);
    }
    *history_of(object) = (History){(uint32_t)trace, history_now, history_now};
}

void history_forget_code(void) {
    if (history_table) memset(recent, 0, sizeof recent);
    map_destroy(&trace_by_hash);
    trace_by_hash = (Map){0};
}
