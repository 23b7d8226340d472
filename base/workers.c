#include "base/workers.h"

#include "base/memory.h"
#include "base/spill.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    WorkerTask *run;
    void *context;
    size_t tasks;
    atomic_size_t next_task;
    atomic_uint next_worker;
} Crew;

static void work(Crew *crew) {
    unsigned worker = atomic_fetch_add(&crew->next_worker, 1);
    for (size_t task; (task = atomic_fetch_add(&crew->next_task, 1)) < crew->tasks;)
        crew->run(crew->context, task, worker);
}

static void *help(void *crew) {
    spill_enter_thread();
    work(crew);
    spill_leave_thread();
    return NULL;
}

void workers_run(unsigned threads, size_t tasks, WorkerTask *run, void *context) {
    Crew crew = {.run = run, .context = context, .tasks = tasks};
    size_t wanted = MIN(threads, tasks), started = 0;
    pthread_t *helpers = memory_new(wanted, sizeof *helpers);
    // A thread that cannot start only leaves more tasks for the others.
    while (started + 1 < wanted && pthread_create(&helpers[started], NULL, help, &crew) == 0) started++;
    work(&crew);
    for (size_t i = 0; i < started; i++) pthread_join(helpers[i], NULL);
    free(helpers);
}
