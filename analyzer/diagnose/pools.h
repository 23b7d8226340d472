// What threads are doing: which pool they work for, whether they are idle, and where like ones pile up.
#pragma once

#include "analyzer/diagnose/suspects.h"

// Whether the thread is waiting with no work in hand: for a task, for a message, or for good.
bool pools_thread_is_idle(Heap *heap, uint32_t thread);
// The executor whose worker the thread is, or NO_OBJECT.
ObjectIndex pools_of_thread(Heap *heap, uint32_t index);
// Whether the worker's task is what the program now lives for: its first, with none waiting behind it, after
// `main` has returned.
bool pools_task_is_sole(Heap *heap, uint32_t thread);
// Whether nobody has shut the executor down.
bool pools_is_open(Heap *heap, ObjectIndex pool);
// Appends a suspect for each large group of threads that are alike.
void pools_find_piles(Heap *heap, Findings *findings);
