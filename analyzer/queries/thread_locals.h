// What one thread holds: the locals of its frames, and the values of its ThreadLocals. `thread` is a position
// in threads_list(), and the largest objects come first.
#pragma once

#include "analyzer/heap/query.h"
#include "analyzer/queries/page.h"

typedef struct {
    ObjectIndex object;
    uint64_t retained;
    const char
        *field; // for a ThreadLocal's value, the field that holds the ThreadLocal, or else why none does
} HeldObject;

typedef PAGED(HeldObject) HeldObjects;

// `depth` may be NO_FRAME, for what the thread's native code holds.
HeldObjects thread_frame_locals(const Heap *heap, uint32_t thread, uint32_t depth, Page page, Arena *arena);
HeldObjects thread_local_values(Query *query, uint32_t thread, Page page, Arena *arena);
