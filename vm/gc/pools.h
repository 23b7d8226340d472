// The memory pools of the management beans, with their peaks and thresholds. All is guarded by the VM lock.
#pragma once

#include "vm/gc/heap.h"

typedef enum { POOL_EDEN, POOL_SURVIVOR, POOL_OLD, POOL_METASPACE, POOL_COUNT } PoolId;

typedef struct {
    uint64_t bytes; // 0 if it is not set.
    bool exceeded;
    // What Java has not been told yet: that it changed, how often it was exceeded, and the last usage that
    // did.
    bool changed;
    int32_t crossings;
    Usage usage;
} Threshold;

typedef struct {
    Usage peak, after_collection;
    Threshold on_usage, on_collection;
} MemoryPool;

// A threshold that has changed is announced under this address.
extern MemoryPool memory_pools[POOL_COUNT];
// Whether the program has ever set a threshold on usage.
extern bool pools_watched;

Usage pools_usage(HeapUsage heap, PoolId pool);
// Raises the peaks, and notes each threshold that usage has crossed.
void pools_sample(HeapUsage heap);
void pools_note_collection(const Collection *collection);
