#include "vm/gc/history.h"

#include "vm/gc/collector.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/options.h"

#include <xxhash.h>

enum { TRACE_DEPTH = 16 };

History *history_table;
AllocationTraces history_traces;
uint32_t history_now;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Map trace_by_hash; // Traces are told apart by a 64-bit hash of their program counters.

void history_create(void) {
    history_table = heap_side_table(vm_options.max_heap / 16 * sizeof(History));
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

static uint32_t add_trace(const Frame *const *frames, uint32_t depth) {
    TraceFrame *described = memory_new(depth + 1, sizeof *described);
    for (uint32_t i = 0; i < depth; i++) described[i] = history_describe(frames[i]);
    ARRAY_PUSH(&history_traces, (AllocationTrace){depth, described});
    return (uint32_t)history_traces.count - 1;
}

void history_record_birth(const Thread *thread, const void *object) {
    const Frame *frames[TRACE_DEPTH];
    const void *places[TRACE_DEPTH];
    uint32_t depth = 0;
    FOR_EACH_FRAME(frame, thread) {
        if (frame->method->hidden) continue;
        frames[depth] = frame;
        // The stub of a native method is shared, so its step does not say which it is.
        places[depth] = frame->method->flags & ACC_NATIVE ? (const void *)frame->method : frame->pc;
        if (++depth == TRACE_DEPTH) break;
    }
    uint64_t hash = XXH3_64bits(places, depth * sizeof *places);
    pthread_mutex_lock(&lock);
    uint64_t trace = map_get(&trace_by_hash, hash);
    if (trace == MAP_MISSING) map_put(&trace_by_hash, hash, trace = add_trace(frames, depth));
    pthread_mutex_unlock(&lock);
    *history_of(object) = (History){(uint32_t)trace, history_now, history_now};
}

void history_forget_code(void) {
    map_destroy(&trace_by_hash);
    trace_by_hash = (Map){0};
}
