// The parts of a heap that only some commands need. Each is made on first use, under the store's lock, and
// never changes after that. Its flag or pointer is set last, so a thread that finds it set needs no lock.
#pragma once

#include "analyzer/store/schema.h"
#include "analyzer/store/stacks.h"
#include "base/map.h"
#include "hprof/file.h"

#include <pthread.h>
#include <stdatomic.h>

// A column turned around (inverse.h). The rows of key K are those from firsts[K] up to firsts[K + 1].
typedef struct {
    uint32_t *firsts, *rows;
} Inverse;

typedef enum {
    CACHE_THREADS,
    CACHE_FRAMES,
    CACHE_SITES,
    CACHE_CLASS_ADDRESSES,
    CACHE_SQL_FUNCTIONS,
    CACHE_PART_COUNT
} CachePart;

// A long list that was paged through lately (queries/lists.h).
typedef struct {
    char *name;
    void *items; // its first ones
    size_t count;
    uint64_t total; // above the count if the list goes on
} KeptList;

enum { KEPT_LISTS = 4 };

typedef struct {
    Store *store;
    Arena arena;
    unsigned open_queries;
    atomic_bool is_made[CACHE_PART_COUNT];
    bool is_in_doubt[CACHE_PART_COUNT]; // it was made after the store had failed

    Threads threads;                  // with empty ranges of frames and locals
    Stacks stacks;                    // with a copy of the threads that has those ranges
    _Atomic uint32_t *telling_depths; // by frame; 0 until known, and then the depth plus one
    Map threads_by_object, locals_by_object, classes_by_address;
    Map root_kinds;                            // read under the lock too
    _Atomic(const struct ClassRoles *) *roles; // by class
    size_t class_count;
    const struct Site *sites;
    size_t site_count;

    Inverse inverses[COLUMN_COUNT];
    atomic_bool has_inverse[COLUMN_COUNT];

    // Unlike the rest, these are replaced as time goes on.
    pthread_mutex_t lists_lock;
    KeptList lists[KEPT_LISTS];
    uint64_t lists_made;

    // Unpacking a dump can take long, so it has a lock of its own.
    pthread_mutex_t dump_lock;
    HprofFile *dump;
} HeapCache;

HeapCache *cache_create(Store *store, size_t class_count);
void cache_destroy(HeapCache *cache);

static inline bool cache_has(const HeapCache *cache, CachePart part) {
    return atomic_load_explicit(&cache->is_made[part], memory_order_acquire);
}

bool cache_lock_if_missing(HeapCache *cache, CachePart part);
// Returns true if the caller is to make that part. It then holds the lock until it calls cache_publish().
static inline bool cache_claim(HeapCache *cache, CachePart part) {
    return !cache_has(cache, part) && cache_lock_if_missing(cache, part);
}
void cache_publish(HeapCache *cache, CachePart part);

// Forgets what was made from reads that may have failed. No query may be open.
void cache_drop_doubtful(HeapCache *cache);
