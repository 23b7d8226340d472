// A set of places that is searched and emptied in time that does not depend on the size of the heap.
#pragma once

#include "analyzer/ownership/holder_tree.h"
#include "base/bits.h"

enum { PLACE_SET_LEVELS = 3 };

typedef struct {
    // The first has a bit for each place, and each other a bit for each word before it that is not zero.
    uint64_t *levels[PLACE_SET_LEVELS];
    uint32_t limit;
} PlaceSet;

// For the places below `limit`.
PlaceSet place_set_create(uint32_t limit);
void place_set_destroy(PlaceSet *set);
void place_set_clear(PlaceSet *set);

static inline bool place_set_has(const PlaceSet *set, Place place) {
    return bits_has(set->levels[0], place);
}

static inline void place_set_add(PlaceSet *set, Place first, Place end) {
    for (uint64_t at = first; at < end; at = (at | 63) + 1) {
        uint64_t *word = &set->levels[0][at / 64];
        for (unsigned level = 1; !*word && level < PLACE_SET_LEVELS; level++)
            bits_add(set->levels[level], at >> 6 * level);
        *word |= (end - at < 64 ? ((uint64_t)1 << (end - at)) - 1 : UINT64_MAX) << at % 64;
    }
}

// The first member from `at` on, or `end` if none comes before that.
static inline Place place_set_next(const PlaceSet *set, uint64_t at, Place end) {
    for (unsigned level = 0; at << 6 * level < end;) {
        uint64_t rest = set->levels[level][at / 64] >> at % 64;
        if (rest) {
            at += (uint64_t)__builtin_ctzll(rest);
            if (level-- == 0) return (Place)MIN(at, end);
            at *= 64;
        } else if (level + 1 < PLACE_SET_LEVELS) {
            at = at / 64 + 1;
            level++;
        } else {
            at = (at | 63) + 1;
        }
    }
    return end;
}
