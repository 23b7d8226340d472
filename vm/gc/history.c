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
TraceLinks history_links;
uint32_t history_now;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Map trace_by_hash; // Traces are told apart by a 64-bit hash of their program counters.
static Map frame_by_point, link_by_parts, trace_by_parts;

// Read without the lock. Each entry has the upper bits of a hash above its trace, and a set's newest is
// first.
static _Alignas(RECENT_WAYS * sizeof(uint64_t)) uint64_t recent[RECENT_SETS][RECENT_WAYS];

void history_create(void) {
    size_t size = vm_options.max_heap / 16 * sizeof(History);
    history_table = heap_side_table(size);
    madvise(history_table, size, MADV_HUGEPAGE);
    ARRAY_PUSH(&history_links, (TraceLink){0});
}

TraceFrame history_describe(const Frame *frame) {
    const Method *method = frame->method;
    const Class *class = method->owner;
    return (TraceFrame){class->name,
                        class->package,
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

// What a hash stands for: a trace or a link, made of a frame or a trace, and a link.
typedef struct {
    const Frame *frame;
    uint32_t trace, outer;
} Parts;

// Called with the lock held.
typedef uint32_t Finder(uint64_t hash, Parts parts);

static uint32_t find_or_add_trace(uint64_t hash, Parts parts) {
    uint64_t index = map_put_first(&trace_by_hash, hash, history_traces.count);
    if (index == history_traces.count) {
        AllocationTrace trace = {0};
        for (const Frame *frame = parts.frame; frame < parts.frame + TRACE_DEPTH; frame++)
            if (frame->method && !frame->method->hidden)
                trace.frames[trace.depth++] = find_or_add_frame(frame);
        ARRAY_PUSH(&history_traces, trace);
    }
    return (uint32_t)index;
}

static uint32_t find_or_add_link(uint32_t frame, uint32_t outer) {
    uint64_t index = map_put_first(&link_by_parts, (uint64_t)frame << 32 | outer, history_links.count);
    if (index == history_links.count) ARRAY_PUSH(&history_links, (TraceLink){frame, outer});
    return (uint32_t)index;
}

// The list without the packages of these frames.
static uint32_t drop_packages(uint32_t list, const uint32_t *frames, size_t count) {
    if (!list) return 0;
    TraceLink link = history_links.items[list];
    uint32_t outer = drop_packages(link.outer, frames, count);
    for (size_t i = 0; i < count; i++)
        if (history_frames.items[frames[i]].package == history_frames.items[link.frame].package) return outer;
    return outer == link.outer ? list : find_or_add_link(link.frame, outer);
}

static uint32_t find_or_add_summary(__attribute__((unused)) uint64_t hash, Parts parts) {
    uint32_t frame = find_or_add_frame(parts.frame);
    return find_or_add_link(frame, drop_packages(parts.outer, &frame, 1));
}

static uint32_t find_or_add_deep_trace(__attribute__((unused)) uint64_t hash, Parts parts) {
    AllocationTrace trace = history_traces.items[parts.trace];
    if (!(trace.outer = drop_packages(parts.outer, trace.frames, trace.depth))) return parts.trace;
    uint64_t index =
        map_put_first(&trace_by_parts, (uint64_t)parts.trace << 32 | trace.outer, history_traces.count);
    if (index == history_traces.count) ARRAY_PUSH(&history_traces, trace);
    return (uint32_t)index;
}

// The two addresses are multiplied, since a sum of them can be the same for two frames. Whether it is would
// depend on where malloc has put them, and so differ between two runs.
static inline uint64_t hash_frame(const Frame *frame, size_t position) {
    return ((uintptr_t)frame->pc + 0xbf58476d1ce4e5b9U) *
           ((uintptr_t)frame->method + (2 * position + 1) * 0x9e3779b97f4a7c15U);
}

// This runs at every allocation, and a library's hash would cost more than all the rest. It reads on
// into the stack's padding, because the end of a loop of varying length is often mispredicted.
static uint64_t hash_frames(const Frame *frames) {
    uint64_t hash = 0;
#pragma GCC unroll TRACE_DEPTH
    for (size_t i = 0; i < TRACE_DEPTH; i++) hash = (hash << 7 | hash >> 57) + hash_frame(&frames[i], i);
    return hash ^ hash >> 32;
}

static uint64_t hash_pair(uint64_t first, uint32_t second) {
    uint64_t hash = (first * 0x9e3779b97f4a7c15U + second) * 0xbf58476d1ce4e5b9U;
    return hash ^ hash >> 32;
}

__attribute__((noinline)) static uint32_t remember(uint64_t tag, uint64_t hash, Finder *find, Parts parts) {
    pthread_mutex_lock(&lock);
    uint32_t found = find(hash, parts);
    pthread_mutex_unlock(&lock);
    uint64_t *set = recent[hash % RECENT_SETS], entry = tag | found;
    for (size_t way = 0; !(found >> RECENT_TRACE_BITS) && way < RECENT_WAYS; way++) {
        uint64_t older = __atomic_load_n(&set[way], __ATOMIC_RELAXED);
        __atomic_store_n(&set[way], entry, __ATOMIC_RELAXED);
        entry = older;
    }
    return found;
}

// An entry with the right tag gives the least difference. Taking the least needs no branch on which way it
// is, so the program runs on while the set is still being fetched.
static inline uint32_t look_up(uint64_t hash, Finder *find, Parts parts) {
    uint64_t tag = (hash >> RECENT_TRACE_BITS | 1) << RECENT_TRACE_BITS;
    uint64_t *set = recent[hash % RECENT_SETS], least = UINT64_MAX;
    for (size_t way = 0; way < RECENT_WAYS; way++) {
        uint64_t difference = __atomic_load_n(&set[way], __ATOMIC_RELAXED) ^ tag;
        least = MIN(least, difference);
    }
    return least >> RECENT_TRACE_BITS ? remember(tag, hash, find, parts) : (uint32_t)least;
}

static bool is_outside_jdk(const Method *method) {
    return method && !method->hidden && !method->owner->from_image && !method->owner->trusted;
}

// Only the frames that have changed since the last time are read, so a deep stack costs no more than a
// shallow one.
static Summary summarize(Thread *thread, const Frame *first) {
    while (thread->summarized > first) {
        size_t depth = thread->summaries.count = (size_t)(thread->frames_end - thread->summarized);
        const Frame *frame = --thread->summarized;
        Summary summary = depth ? thread->summaries.items[depth - 1] : (Summary){0};
        if (is_outside_jdk(frame->method)) {
            Symbol package = frame->method->owner->package;
            summary.only_package = !summary.list || summary.only_package == package ? package : NULL;
            summary.list = look_up(hash_pair(hash_frame(frame, 0), summary.list), find_or_add_summary,
                                   (Parts){.frame = frame, .outer = summary.list});
        }
        ARRAY_PUSH(&thread->summaries, summary);
    }
    return thread->summaries.items[thread->frames_end - first - 1];
}

// The list for the frames beyond TRACE_DEPTH, or 0 if it plainly adds nothing.
static uint32_t outer_list(Thread *thread) {
    const Frame *frame = thread->frame;
    if (frame + TRACE_DEPTH >= thread->frames_end) return 0;
    Summary summary = summarize(thread, frame + TRACE_DEPTH);
    return is_outside_jdk(frame->method) && frame->method->owner->package == summary.only_package
               ? 0
               : summary.list;
}

void history_record_birth(Thread *thread, const void *object) {
    uint32_t outer = outer_list(thread),
             trace = look_up(hash_frames(thread->frame), find_or_add_trace, (Parts){.frame = thread->frame});
    if (outer)
        trace =
            look_up(hash_pair(trace, outer), find_or_add_deep_trace, (Parts){.trace = trace, .outer = outer});
    *history_of(object) = (History){trace, history_now, history_now};
}

void history_forget_code(void) {
    if (history_table) memset(recent, 0, sizeof recent);
    map_destroy(&trace_by_hash);
    map_destroy(&frame_by_point);
    trace_by_hash = frame_by_point = (Map){0};
}
