// Sets of small numbers, one bit each.
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline size_t bits_words(uint64_t count) {
    return count / 64 + 1;
}

static inline bool bits_has(const uint64_t *bits, uint64_t number) {
    return bits[number / 64] >> number % 64 & 1;
}

static inline void bits_add(uint64_t *bits, uint64_t number) {
    bits[number / 64] |= (uint64_t)1 << number % 64;
}

// Removes and returns the lowest member, which must exist and be at least `from`.
static inline uint64_t bits_take_lowest(uint64_t *bits, uint64_t from) {
    uint64_t word = from / 64;
    while (!bits[word]) word++;
    uint64_t lowest = word * 64 + (uint64_t)__builtin_ctzll(bits[word]);
    bits[word] &= bits[word] - 1;
    return lowest;
}

// The lowest number from `from` on that is no member. With bits_words(count) words, `count` is such a number.
static inline uint64_t bits_next_missing(const uint64_t *bits, uint64_t from) {
    uint64_t word = from / 64, missing = ~bits[word] & UINT64_MAX << from % 64;
    while (!missing) missing = ~bits[++word];
    return word * 64 + (uint64_t)__builtin_ctzll(missing);
}

enum { BITS_LIST_SLACK = 8 };

// Lists the members of a set of at most 65,536 numbers, and returns their count. It writes them eight at a
// time, since a loop of the right length would be mispredicted, so `members` needs some slack.
static inline size_t bits_list(const uint64_t *bits, size_t words, uint16_t *members) {
    size_t count = 0;
    for (size_t word = 0; word < words; word++) {
        uint16_t *next = members + count;
        count += (size_t)__builtin_popcountll(bits[word]);
        for (uint64_t left = bits[word]; left;)
            for (size_t i = 0; i < BITS_LIST_SLACK; i++, left &= left - 1)
                *next++ = (uint16_t)(word * 64 + (size_t)__builtin_ctzll(left | (uint64_t)1 << 63));
    }
    return count;
}

// `multiple` is a power of two.
static inline uint64_t round_up(uint64_t value, uint64_t multiple) {
    assert(multiple > 0 && (multiple & (multiple - 1)) == 0);
    return (value + multiple - 1) & ~(multiple - 1);
}
