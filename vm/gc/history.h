// With -XX:+TrackObjects: where each object was allocated, and the collections in which it was born and last
// used. The records lie in a table beside the heap, so objects keep their sizes.
#pragma once

#include "vm/runtime/thread.h"

typedef struct {
    uint32_t trace;      // An index into history_traces.
    uint32_t born, used; // How many collections there had been by then.
} History;

// A frame as text, so that it outlives its class.
typedef struct {
    Symbol class, package, method, descriptor, source;
    const Class *owner; // Only to be compared.
    int line;
} TraceFrame;

typedef ARRAY(TraceFrame) TraceFrames;

enum { TRACE_DEPTH = PADDING_FRAMES };

// The VM cannot tell an application from its libraries. So beyond TRACE_DEPTH, a trace keeps the innermost
// frame of each package outside the JDK, in a list of these. Link 0 ends every list.
typedef struct {
    uint32_t frame, outer;
} TraceLink;

typedef ARRAY(TraceLink) TraceLinks;

// Recursion makes very many traces out of a few frames, so they share them.
typedef struct {
    uint32_t depth;
    uint32_t frames[TRACE_DEPTH]; // Indexes into history_frames.
    uint32_t outer;               // Its further frames, as an index into history_links.
} AllocationTrace;

typedef ARRAY(AllocationTrace) AllocationTraces;

extern History *history_table; // NULL unless objects are tracked.
extern AllocationTraces history_traces;
extern TraceFrames history_frames;
extern TraceLinks history_links;
extern uint32_t history_now;

// No object is smaller than 16 bytes.
static inline History *history_of(const void *object) {
    return &history_table[((uintptr_t)object - HEAP_START) / 16];
}

static inline void history_move(const void *from, const void *to) {
    if (__builtin_expect(history_table != NULL, false)) *history_of(to) = *history_of(from);
}

// Notes that the program uses an object, which may be null, and returns it. Natives and intrinsics that read
// or write on the program's behalf must do so too.
static inline Object *history_use(const Object *object) {
    if (history_table && object) __atomic_store_n(&history_of(object)->used, history_now, __ATOMIC_RELAXED);
    return (Object *)object;
}

// The frame is about to call, from a place that may be new.
static inline void history_note_call(Thread *thread, const Frame *frame) {
    if (thread->summarized <= frame) thread->summarized = frame + 1;
}

void history_create(void);
TraceFrame history_describe(const Frame *frame);
void history_record_birth(Thread *thread, const void *object);
// Classes have been unloaded, so the addresses of their code may be used again.
void history_forget_code(void);
