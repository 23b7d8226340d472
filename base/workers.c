#include "base/workers.h"

#include "base/memory.h"
#include "base/recovery.h"
#include "base/spill.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    WorkerTask *run;
    void *context;
    unsigned threads;
    size_t tasks;
    atomic_size_t next_task;
    atomic_uint next_worker;
    bool recovers;
    atomic_bool has_failed;
    Error failure; // the first
} Pool;

static void run_tasks(void *context) {
    Pool *pool = context;
    unsigned worker = atomic_fetch_add(&pool->next_worker, 1);
    assert(worker < MAX(pool->threads, 1));
    for (size_t task; !pool->has_failed && (task = atomic_fetch_add(&pool->next_task, 1)) < pool->tasks;)
        pool->run(pool->context, task, worker);
}

// The caller's stack holds what the tasks use, so a failure may unwind it only after all of them have ended.
static void work(Pool *pool) {
    Error failure;
    if (!pool->recovers)
        run_tasks(pool);
    else if (!recovery_run(run_tasks, pool, &failure) && !atomic_exchange(&pool->has_failed, true))
        pool->failure = failure;
}

static void *start_worker(void *pool) {
    spill_enter_thread();
    work(pool);
    spill_leave_thread();
    return NULL;
}

void workers_run(unsigned threads, size_t tasks, WorkerTask *run, void *context) {
    Pool pool = {
        .run = run, .context = context, .threads = threads, .tasks = tasks, .recovers = recovery_is_active()};
    size_t wanted = MIN(threads, tasks), started = 0;
    pthread_t *others = memory_new(wanted, sizeof *others);
    // A thread that cannot start only leaves more tasks for the others.
    while (started + 1 < wanted && pthread_create(&others[started], NULL, start_worker, &pool) == 0)
        started++;
    work(&pool);
    for (size_t i = 0; i < started; i++) pthread_join(others[i], NULL);
    free(others);
    if (pool.has_failed) recovery_fail(&pool.failure);
}
