#include "vm/gc/work.h"

#include <string.h>

void work_join(WorkPool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->busy++;
    pthread_mutex_unlock(&pool->lock);
}

// The oldest entries go, since they are likely to lead to the most.
static void transfer(ObjectList *from, ObjectList *to, size_t count) {
    ARRAY_RESERVE(to, count);
    memcpy(to->items + to->count, from->items, count * sizeof *from->items);
    to->count += count;
    from->count -= count;
    memmove(from->items, from->items + count, from->count * sizeof *from->items);
}

void work_share(WorkPool *pool, ObjectList *own) {
    pthread_mutex_lock(&pool->lock);
    transfer(own, &pool->spare, own->count / 2);
    __atomic_store_n(&pool->hungry, false, __ATOMIC_RELAXED);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

bool work_refill(WorkPool *pool, ObjectList *own) {
    pthread_mutex_lock(&pool->lock);
    pool->busy--;
    while (!pool->spare.count && pool->busy) {
        __atomic_store_n(&pool->hungry, true, __ATOMIC_RELAXED);
        pthread_cond_wait(&pool->changed, &pool->lock);
    }
    if (pool->spare.count) {
        pool->busy++;
        transfer(&pool->spare, own, pool->spare.count);
    } else {
        __atomic_store_n(&pool->hungry, false, __ATOMIC_RELAXED);
        pthread_cond_broadcast(&pool->changed);
    }
    pthread_mutex_unlock(&pool->lock);
    return own->count;
}
