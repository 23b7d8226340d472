// Runs numbered tasks on several threads and returns when all are done.
#pragma once

#include <stddef.h>

// `worker` is below the thread count, and no two running tasks share it: it indexes scratch space.
typedef void WorkerTask(void *context, size_t task, unsigned worker);

// Tasks start in the order of their numbers, so a task may wait for an earlier one. Under recovery_run()
// it may not, since that one could be abandoned.
void workers_run(unsigned threads, size_t tasks, WorkerTask *run, void *context);
