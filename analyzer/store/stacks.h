// The threads of a dump with their frames and locals, as the index's tables keep them.
#pragma once

#include "analyzer/store/schema.h"
#include "analyzer/store/store.h"
#include "base/arena.h"
#include "base/long_array.h"

#include <string.h>

#define NO_FRAME UINT32_MAX

typedef struct {
    const char *class_name, *method;
    const char *file; // empty if unknown
    int32_t line;
    uint64_t retained; // what only this frame's locals keep alive
} Frame;

// What a frame keeps of the name that a dump gives its source file, which may be NULL.
static inline const char *frame_file(const char *name) {
    return name && strcmp(name, "Unknown Source") != 0 ? name : "";
}

typedef struct {
    ObjectIndex object;
    uint32_t thread;
    uint32_t depth; // of its frame from the top, or NO_FRAME
    uint64_t address;
} Local;

typedef struct {
    ObjectIndex object;
    uint64_t address;
    const char *name, *state; // empty if unknown
    bool is_daemon, is_virtual, ran_out_of_memory;
    // Ranges of the arrays in Stacks. The top frame comes first.
    uint32_t first_frame, frame_count, first_local, local_count;
} Thread;

typedef LONG_ARRAY(Thread) Threads;

typedef struct {
    Threads threads;
    // With no threads, as in a dump cut before its roots, these are of the one that ran out of memory.
    LONG_ARRAY(Frame) frames;
    LONG_ARRAY(Local) locals; // by thread, then depth, with no repeats in a frame
} Stacks;

// Frames and locals are known from the graph alone; a thread's name is one of its field values.
void stacks_save(const Stacks *stacks, Store *store);
void stacks_save_thread_details(const Stacks *stacks, Store *store);
// The threads alone, with empty ranges.
void stacks_load_threads(Stacks *stacks, Store *store, uint64_t object_count, Arena *arena);
// Then their frames and locals, of which there are far more.
void stacks_load_frames(Stacks *stacks, Store *store, uint64_t object_count, Arena *arena);
void stacks_destroy(Stacks *stacks);

static inline Frame *stacks_frame(const Stacks *stacks, uint32_t thread, uint32_t depth) {
    const Thread *owner = &stacks->threads.items[thread];
    return depth < owner->frame_count ? &stacks->frames.items[owner->first_frame + depth] : NULL;
}
