// The heap that Serial, ParNew, Parallel and CMS share: eden, two survivor spaces and an old generation.
#pragma once

#include "vm/gc/collector.h"
#include "vm/gc/evacuate.h"
#include "vm/gc/space.h"

// What differs between the collectors. Each function is optional.
typedef struct {
    unsigned young_workers, full_workers;
    bool sizes_young; // after_collection sizes eden, instead of NewRatio.
    // An old generation that does not simply bump its top.
    Destination old;
    Usage (*old_usage)(void);
    // Takes the place of generations_compact, and may call it.
    void (*collect_full)(Collection *collection, bool clear_soft);
    void (*before_young)(void);
    void (*after_collection)(const Collection *collection);
} GenerationsPolicy;

typedef struct {
    Space eden, survivors[2], old;
    Space *from, *to;
    GenerationsPolicy policy;
    Evacuation evacuation;
    size_t expected_promotion;
    bool crowded; // The last full collection could not empty the young generation.
} Generations;

extern Generations generations;

void generations_create(GenerationsPolicy policy);
void generations_collect_full(Cause cause, bool clear_soft);
void generations_compact(Collection *collection, bool clear_soft);

// Rows for a Collector.
char *generations_allocate(size_t size, size_t *buffer_size);
char *generations_collect_for(size_t size);
void generations_collect(Cause cause, bool full);
HeapUsage generations_usage(void);
size_t generations_max_capacity(void);
void generations_walk(ObjectVisitor *visit, void *context);

#define GENERATIONS_METHODS                                                                                  \
    .collect = generations_collect, .usage = generations_usage, .max_capacity = generations_max_capacity,    \
    .walk = generations_walk
