// The method table that every collector fills in. Collectors are made of shared parts:
//
//     space.h, free_list.h  where objects go     cards.h       old-to-young references
//     mark.h                marking              evacuate.h    copying
//     compact.h             sliding              references.h  soft, weak, final and phantom references
#pragma once

#include "vm/gc/heap.h"

typedef struct {
    CollectorNames names;
    // Lays out vm_options.max_heap bytes from HEAP_START.
    void (*create)(void);
    // Memory for one object or, if `buffer_size` is given, for a buffer of up to that size, which it updates.
    // Threads call it at the same time. It never collects.
    char *(*allocate)(size_t size, size_t *buffer_size);

    // The next two are called with the world stopped. This one tries ever harder to make room for an object.
    char *(*collect_for)(size_t size);
    // Unless `full`, the collector's ordinary, cheapest collection.
    void (*collect)(Cause cause, bool full);

    HeapUsage (*usage)(void);
    size_t (*max_capacity)(void);
    void (*walk)(ObjectVisitor *visit, void *context);
    size_t (*region_size)(void); // Optional.
    // Optional: the body of its concurrent thread.
    ThreadBody *background;
    // Optional: whether the allocation that collect_for has just refused was refused for wasting time.
    bool (*overhead_exceeded)(void);
} Collector;

extern const Collector SERIAL_COLLECTOR, PAR_NEW_COLLECTOR, PARALLEL_COLLECTOR, CMS_COLLECTOR, G1_COLLECTOR,
    MARK_SWEEP_COLLECTOR, SEMISPACE_COLLECTOR, MARK_COMPACT_COLLECTOR;

// Every collection is bracketed by these, which time it, verify the heap and tell the listener. Its id is new
// unless it is a pause within `cycle`.
void collection_begin(Collection *collection, const Collection *cycle);
void collection_end_phase(Collection *collection, const char *name);
void collection_end(Collection *collection);

static inline bool cause_clears_soft_references(Cause cause) {
    return cause == CAUSE_METASPACE_LAST;
}

// An average in which the latest samples count most.
static inline void decay(double *average, double sample) {
    *average += (sample - *average) * 0.4;
}

// Zeroed memory for a table, which takes room only where it is used.
void *heap_side_table(size_t bytes);
// Ends the process if any root or object has a bad reference, or the card table misses one.
void heap_verify(const char *when);
