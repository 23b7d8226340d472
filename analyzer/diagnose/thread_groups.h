// What threads are doing: which pool they work for, and where like ones accumulate.
#pragma once

#include "analyzer/diagnose/findings.h"

// Whether it works for a pool, or was started to run the application's code.
bool thread_is_worker(const Heap *heap, uint32_t thread);
// The executor whose worker the thread is, or NO_OBJECT.
ObjectIndex thread_pool(const Heap *heap, uint32_t index);
// Whether the worker's task is what the program now lives for: its first, with none waiting behind it, after
// `main` has returned.
bool thread_task_is_sole(Query *query, uint32_t thread);
// Whether nobody has shut the executor down.
bool thread_pool_is_open(Query *query, ObjectIndex pool);
// The application's or library's class that is nearest under a pool or a thread, such as that of its task or
// thread factory. NULL if there is none.
const char *thread_maker(const Heap *heap, ObjectIndex object, Arena *arena);

// What some like threads are parked on. `{0}` is empty.
typedef struct {
    uint32_t threads, abandoned, kept;
    bool are_virtual;
} Blockers;

// It looks only at the first thousand or so.
void blockers_add(Blockers *blockers, const Heap *heap, uint32_t thread);
void blockers_observe(const Blockers *blockers, Observations *seen);

// Appends a suspect for each large group of threads that are alike, and observes how many are busy. `map` may
// be NULL.
void thread_groups_find(const Heap *heap, const HoldingMap *map, Findings *findings);
