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
// Appends a suspect for each large group of threads that are alike, and observes how many are busy. `map` may
// be NULL.
void thread_groups_find(const Heap *heap, const HoldingMap *map, Findings *findings);
