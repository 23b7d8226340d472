#include "analyzer/ownership/place_set.h"

#include "base/pages.h"

PlaceSet place_set_create(uint32_t limit) {
    PlaceSet set = {.limit = limit};
    for (unsigned level = 0; level < PLACE_SET_LEVELS; level++)
        set.levels[level] = pages_new(bits_words(limit >> 6 * level), sizeof(uint64_t));
    return set;
}

void place_set_destroy(PlaceSet *set) {
    for (unsigned level = 0; level < PLACE_SET_LEVELS; level++) pages_free(set->levels[level]);
}

static void clear_word(PlaceSet *set, unsigned level, uint64_t word) {
    for (uint64_t bits = set->levels[level][word]; level > 0 && bits; bits &= bits - 1)
        clear_word(set, level - 1, word * 64 + (uint64_t)__builtin_ctzll(bits));
    set->levels[level][word] = 0;
}

void place_set_clear(PlaceSet *set) {
    enum { TOP = PLACE_SET_LEVELS - 1 };
    for (uint64_t word = 0; word < bits_words(set->limit >> 6 * TOP); word++) clear_word(set, TOP, word);
}
