// From an id in the dump to an object's number, with no search and no sort.
//
// Each possible address has a bit, and each word of bits knows how many are set before it, so an id's rank is
// a count of bits. Where objects are sparse the words are themselves found through a word of bits, level
// above level, so memory follows the number of objects and not the range of addresses.
#pragma once

#include "analyzer/graph/survey.h"
#include "analyzer/store/schema.h"
#include "analyzer/store/store.h"

enum { MOST_RANK_LEVELS = 11 };

typedef struct {
    uint64_t bits;
    uint64_t before;
} RankWord;

typedef struct {
    HprofId lowest;
    uint64_t place_count; // a place is an id's distance from the lowest, in steps of the ids' alignment
    unsigned step_bits, level_count;
    RankWord *levels[MOST_RANK_LEVELS]; // the first is indexed directly
    uint64_t rank_count;
    ObjectIndex first_object;
    ObjectIndex *by_rank; // NULL if the file is sorted
    const Map *others;    // the ids of classes and invented objects, which are numbered before first_object
} Numbering;

Numbering numbering_create(const Survey *survey, const Map *others, ObjectIndex first_object,
                           unsigned threads);
// Writes COLUMN_BY_ADDRESS.
void numbering_save(const Numbering *numbering, uint64_t object_count, Store *store);
void numbering_destroy(Numbering *numbering);

// A misaligned id rotates into a place far out of range.
static inline uint64_t numbering_place(const Numbering *numbering, HprofId id) {
    uint64_t distance = id - numbering->lowest;
    return distance >> numbering->step_bits | distance << (-numbering->step_bits & 63);
}

// Follows a place down through `levels` levels. Returns the word it has in the next level, or its rank after
// the last, or UINT64_MAX if nothing is there.
static inline uint64_t numbering_descend(const Numbering *numbering, uint64_t place, unsigned levels) {
    unsigned shift = 6 * numbering->level_count;
    uint64_t at = place >> (shift - 6) >> 6;
    for (unsigned level = 0; level < levels; level++) {
        RankWord word = numbering->levels[level][at];
        shift -= 6;
        uint64_t up_to_place = word.bits << (63 - (place >> shift & 63));
        if (!(up_to_place >> 63)) return UINT64_MAX;
        at = word.before + (uint64_t)__builtin_popcountll(up_to_place) - 1;
    }
    return at;
}

static inline void numbering_prefetch(const Numbering *numbering, HprofId id) {
    uint64_t place = numbering_place(numbering, id);
    if (place < numbering->place_count)
        __builtin_prefetch(&numbering->levels[0][numbering_descend(numbering, place, 0)]);
}

// NO_OBJECT if the dump lacks it.
static inline ObjectIndex numbering_find(const Numbering *numbering, HprofId id) {
    uint64_t place = numbering_place(numbering, id), rank = UINT64_MAX;
    if (place < numbering->place_count)
        rank = numbering->level_count == 1 ? numbering_descend(numbering, place, 1)
                                           : numbering_descend(numbering, place, numbering->level_count);
    if (rank == UINT64_MAX) return (ObjectIndex)map_get(numbering->others, id);
    return numbering->by_rank ? numbering->by_rank[rank] : numbering->first_object + (ObjectIndex)rank;
}
