// The parts of a heap that only some commands need. Each is made on first use, under the store's lock, and
// never changes after that. Its flag or pointer is set last, so a thread that finds it set needs no lock.
//
// For this folder and index/ only.
#pragma once

#include "analyzer/heap/heap.h"

#include <pthread.h>

struct HeapCache {
    Arena arena;

    atomic_bool has_threads, has_frames, has_sites, has_class_addresses;
    Threads threads;                  // with empty ranges of frames and locals
    Stacks stacks;                    // with a copy of the threads that has those ranges
    _Atomic uint32_t *telling_depths; // by frame; 0 until known, and then the depth plus one
    Map threads_by_object, locals_by_object, classes_by_address;
    Map root_kinds;                            // read under the lock too
    _Atomic(const struct ClassRoles *) *roles; // by class
    const struct Site *sites;
    size_t site_count;

    // Unpacking a dump can take long, so it has a lock of its own.
    pthread_mutex_t dump_lock;
    HprofFile *dump;
};

typedef void CacheMaker(const Heap *heap, HeapCache *cache);

// Returns the cache, once `make` has run for that flag of it.
static inline const HeapCache *cache_with(const Heap *heap, atomic_bool *is_made, CacheMaker *make) {
    if (!atomic_load_explicit(is_made, memory_order_acquire)) {
        store_lock(heap->store);
        if (!atomic_load(is_made)) make(heap, heap->cache);
        atomic_store(is_made, true);
        store_unlock(heap->store);
    }
    return heap->cache;
}
