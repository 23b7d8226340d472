// G1's heap: regions of one size, each free, young, old or part of one humongous object.
#pragma once

#include "base/map.h"
#include "vm/gc/evacuate.h"
#include "vm/gc/space.h"

typedef enum {
    REGION_FREE,
    REGION_EDEN,
    REGION_SURVIVOR,
    REGION_OLD,
    REGION_HUMONGOUS,
    REGION_TAIL,
    REGION_KINDS
} RegionKind;

typedef struct Region {
    Space space; // That of a humongous object spans its tail regions too, whose own are empty.
    RegionKind kind;
    struct Region *head; // Of a tail; otherwise the region itself.
    size_t live;         // As the last marking found.
    Map remembered;      // For an old region: the cards of other old regions that have pointed into it.
} Region;

typedef struct {
    Region *all;
    size_t count, size, of_kind[REGION_KINDS];
    unsigned shift;
    Region *filling[REGION_KINDS]; // Where the next object of each kind goes.
    pthread_mutex_t lock;          // Held by those who take regions while other threads may.
} Regions;

extern Regions regions;

#define FOR_EACH_REGION(region)                                                                              \
    for (Region * (region) = regions.all; (region) < regions.all + regions.count; (region)++)

static inline Region *region_of(const void *address) {
    return &regions.all[((uintptr_t)address - HEAP_START) >> regions.shift];
}

static inline bool region_is_condemned(const Region *region) {
    return chunk_flags(region->space.start) & CHUNK_CONDEMNED;
}

void regions_create(void);
// As Collector.allocate. A new region is taken only if there are fewer than `most` of the kind.
char *regions_allocate(RegionKind kind, size_t most, size_t size, size_t *buffer_size);
char *regions_allocate_humongous(size_t size);
void regions_give_back(char *start, char *end);

// The rest are called with the world stopped.
void region_condemn(Region *region);
void region_free(Region *region);
// Empties the card table into the remembered sets, and lists the slots that point into condemned regions.
void regions_gather_remembered(Evacuation *evacuation);
// After an evacuation: frees the condemned regions, and makes those with stranded objects old.
void regions_release_condemned(const Evacuation *evacuation);
void regions_compact(Collection *collection, bool clear_soft);
