// The result of comparing a dump with a baseline. growth.h makes it.
#pragma once

#include "analyzer/growth/baseline.h"

// People are spared the rows that are this many times smaller than the first.
enum { GROWTH_NEGLIGIBLE = 200 };

typedef struct {
    uint64_t before, after;
} Change;

static inline int64_t change_delta(Change change) {
    return (int64_t)(change.after - change.before);
}

typedef struct {
    const char *owner; // the field or method to open, as a suspect's
    uint32_t holding;  // among the later dump's holdings
    Change bytes;
    Change objects; // all that it holds, not counting the insides of collections
    Change entries; // of the collection, or else the holding's own objects
    ObjectIndex example;
    // Where the owner is not on the example's chain: its field, from source to target. Else the name is NULL.
    Link field;
    ObjectIndex source, target;
} OwnerGrowth;

typedef struct {
    const char *name;
    Change instances, bytes; // shallow
    ObjectIndex example;     // an instance from where it grew most, or NO_OBJECT
} ClassGrowth;

typedef struct {
    Change bytes, objects, class_count, loaders, threads; // of the whole heap
    // Both are sorted by their growth in bytes, the largest first. Growth too small to measure is left out.
    ARRAY(OwnerGrowth) owners;
    ARRAY(ClassGrowth) classes;
    Holdings holdings; // of the later dump, as holdings_load() numbers them
    // For each of those, what its `total` was in the baseline.
    uint64_t (*totals_before)[MEASURE_COUNT];
    const uint32_t *earlier_of; // likewise, its position in the baseline or NO_HOLDING
    // Likewise, for a baseline of version 1, whether it has data that was charged to a thread instead.
    bool *has_moved_data;
    bool lacks_owner_sizes; // with those of the baseline, the rows of pools would be more exact
    Arena arena;
} Growth;
