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
    HprofId lowest; // a place is an id's distance from it, in steps of the ids' alignment
    unsigned step_bits, level_count;
    RankWord *levels[MOST_RANK_LEVELS];     // the first is indexed directly
    uint64_t empty_words[MOST_RANK_LEVELS]; // the last of each level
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

// NO_OBJECT if the dump lacks it.
ObjectIndex numbering_find(const Numbering *numbering, HprofId id);
// The same for many, whose memory is fetched side by side. Returns whether all were found.
bool numbering_find_all(const Numbering *numbering, const HprofId *ids, ObjectIndex *objects, size_t count);
