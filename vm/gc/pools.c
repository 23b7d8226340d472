#include "vm/gc/pools.h"

#include "vm/runtime/scheduler.h"

MemoryPool memory_pools[POOL_COUNT];
bool pools_watched;

Usage pools_usage(HeapUsage heap, PoolId pool) {
    const Usage USAGES[POOL_COUNT] = {
        [POOL_EDEN] = heap.eden,
        [POOL_SURVIVOR] = heap.survivor,
        [POOL_OLD] = {heap.old.used + heap.humongous.used, heap.old.capacity + heap.humongous.capacity},
        [POOL_METASPACE] = {heap.metaspace, heap.metaspace},
    };
    return USAGES[pool];
}

// A threshold on usage counts only when usage rises to it. One on collections counts at each that misses it.
static void check(Threshold *threshold, Usage usage, bool counts_each) {
    bool exceeded = threshold->bytes && usage.used >= threshold->bytes;
    if (exceeded == threshold->exceeded && !(exceeded && counts_each)) return;
    threshold->exceeded = exceeded;
    threshold->changed = true;
    threshold->crossings += exceeded;
    if (exceeded) threshold->usage = usage;
    scheduler_announce(memory_pools);
}

void pools_sample(HeapUsage heap) {
    for (PoolId id = 0; id < POOL_COUNT; id++) {
        MemoryPool *pool = &memory_pools[id];
        Usage usage = pools_usage(heap, id);
        pool->peak = (Usage){MAX(pool->peak.used, usage.used), MAX(pool->peak.capacity, usage.capacity)};
        check(&pool->on_usage, usage, false);
    }
}

void pools_note_collection(const Collection *collection) {
    EventKind kind = collection->kind;
    if (kind > EVENT_FULL && kind != EVENT_CYCLE) return;
    if (kind != EVENT_CYCLE) pools_sample(collection->before);
    pools_sample(collection->after);
    PoolId first = kind == EVENT_CYCLE ? POOL_OLD : POOL_EDEN,
           last = kind == EVENT_YOUNG ? POOL_SURVIVOR : POOL_OLD;
    for (PoolId id = first; id <= last; id++) {
        MemoryPool *pool = &memory_pools[id];
        pool->after_collection = pools_usage(collection->after, id);
        check(&pool->on_collection, pool->after_collection, true);
    }
}
