// Grey objects, and their sharing among the threads of a parallel phase.
#pragma once

#include "base/memory.h"
#include "vm/runtime/object.h"

#include <pthread.h>

typedef ARRAY(Object *) ObjectList;

static inline void object_list_drain(ObjectList *from, ObjectList *to) {
    while (from->count) ARRAY_PUSH(to, from->items[--from->count]);
}

enum { MAX_GC_THREADS = 64 };

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    ObjectList spare;
    unsigned busy;
    bool hungry; // A worker is waiting for objects.
} WorkPool;

#define WORK_POOL_EMPTY                                                                                      \
    { .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER }

void work_join(WorkPool *pool);
void work_share(WorkPool *pool, ObjectList *own);
// Waits for others to share. False when every worker has run dry, which ends this one's part.
bool work_refill(WorkPool *pool, ObjectList *own);

// The next object for a worker that has joined, or NULL at the end.
static inline Object *work_next(WorkPool *pool, ObjectList *own) {
    if (!own->count && !work_refill(pool, own)) return NULL;
    if (__builtin_expect(__atomic_load_n(&pool->hungry, __ATOMIC_RELAXED), false) && own->count > 8)
        work_share(pool, own);
    return own->items[--own->count];
}
