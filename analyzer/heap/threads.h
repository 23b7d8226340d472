// Questions about threads and their stacks.
#pragma once

#include "analyzer/heap/query.h"

#define NO_THREAD UINT32_MAX

// Quick, but only the stacks' threads are sure to have their ranges of frames and locals.
const Threads *threads_list(const Heap *heap);
const Stacks *threads_stacks(const Heap *heap);

// These two are steps of opening a heap, before threads share it.
// Reads each thread's state and the start of its name (thread_names.h) from the dump into a new index.
void threads_record_details(Query *query);
// From now on the threads have their whole names, if the dump is at hand. The index must be complete.
void threads_read_whole_names(Query *query);

// Positions in the stacks' threads, or NO_THREAD.
uint32_t threads_find(const Heap *heap, ObjectIndex thread_object);
uint32_t threads_out_of_memory(const Heap *heap);
// The frames of the thread that ran out of memory, the top one first. A truncated dump may have them and no
// threads.
typedef struct {
    const Frame *frames;
    size_t count;
} FailingStack;
FailingStack threads_failing_stack(const Heap *heap);
// The outermost of the thread's locals that is this object, or NULL.
const Local *threads_find_local(const Heap *heap, ObjectIndex thread_object, ObjectIndex object);

// The first of some frames that is the application's; failing that a library's, and then the very first.
const Frame *frames_most_telling(const Heap *heap, const Frame *frames, size_t count);
// The same for a thread's frames from `depth` on. NULL if there is no frame at that depth.
const Frame *threads_telling_frame(const Heap *heap, uint32_t thread, uint32_t depth);
// "com.acme.Ledger.sort"
const char *frame_method(const Heap *heap, const Frame *frame, Arena *arena);
// The same for a frame of the heap's stacks, put together once for each method. It lives as long as the
// query.
const char *threads_method(Query *query, const Frame *frame);
// "com.acme.Ledger.sort(Ledger.java:31)"
const char *frame_text(const Heap *heap, const Frame *frame, Arena *arena);

bool frame_is(const Heap *heap, const Frame *frame, MethodSet methods);
// Whether the thread is waiting with no work in hand: for a task, for a message, or for good.
bool thread_is_idle(const Heap *heap, uint32_t thread);
