// Each number's parent in the depth-first search. Most lie just before their child, and take one byte.
#pragma once

#include <stdint.h>

enum { PARENT_BLOCK_BITS = 12, PARENT_BLOCK = 1 << PARENT_BLOCK_BITS };

typedef struct {
    uint32_t first, end;
} NumberRange;

typedef struct {
    uint8_t *gaps;        // 0 for a parent that is in `far`
    uint32_t *far;        // in the order of the children
    uint32_t *far_starts; // for each block of numbers
    uint32_t far_count;
} Parents;

// Numbers are added in rising order, from 0.
static inline void parents_add(Parents *parents, uint32_t number, uint32_t parent) {
    if (number % PARENT_BLOCK == 0) parents->far_starts[number / PARENT_BLOCK] = parents->far_count;
    uint8_t gap = parents->gaps[number] = number - parent > UINT8_MAX ? 0 : (uint8_t)(number - parent);
    parents->far[parents->far_count] = parent;
    parents->far_count += gap == 0;
}

Parents parents_create(uint64_t most_numbers);
void parents_destroy(Parents *parents);
// The range begins with a block.
void parents_list(const Parents *parents, NumberRange numbers, uint32_t *restrict listed);
