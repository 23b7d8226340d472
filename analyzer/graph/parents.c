#include "analyzer/graph/parents.h"

#include "base/memory.h"
#include "base/pages.h"
#include "base/wide.h"

Parents parents_create(uint64_t most_numbers) {
    return (Parents){.gaps = pages_new_in_order(most_numbers, 1),
                     .far = pages_new_in_order(most_numbers, sizeof(uint32_t)),
                     .far_starts = pages_new(most_numbers / PARENT_BLOCK + 1, sizeof(uint32_t))};
}

void parents_destroy(Parents *parents) {
    PAGES_DROP(parents->gaps);
    PAGES_DROP(parents->far);
    PAGES_DROP(parents->far_starts);
}

WIDE void parents_list(const Parents *parents, NumberRange numbers, uint32_t *restrict listed) {
    const uint32_t *far = parents->far + parents->far_starts[numbers.first / PARENT_BLOCK];
    for (uint64_t first = numbers.first; first < numbers.end; first += 64, listed += 64) {
        const uint8_t *gaps = parents->gaps + first;
        uint64_t are_far = 0;
        for (uint64_t i = 0; i < MIN(64, numbers.end - first); i++) {
            listed[i] = (uint32_t)(first + i) - gaps[i];
            are_far |= (uint64_t)(gaps[i] == 0) << i;
        }
        for (; are_far; are_far &= are_far - 1) listed[__builtin_ctzll(are_far)] = *far++;
    }
}
