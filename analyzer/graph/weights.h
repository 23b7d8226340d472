// Each node's size and class in one word, so that a pass in random order misses the cache once for each node
// and not twice. The size is shallow at first, and retained once it has been added up.
#pragma once

#include "analyzer/store/schema.h"

#include <assert.h>

typedef struct {
    uint64_t *of;        // by depth-first number
    unsigned class_bits; // the low ones; a million classes leave room for 16 TB
} Weights;

static inline void weights_set(Weights weights, uint32_t number, uint64_t size, ClassIndex klass) {
    assert((uint64_t)klass >> weights.class_bits == 0);
    weights.of[number] = size << weights.class_bits | klass;
}

static inline uint64_t weights_size(Weights weights, uint32_t number) {
    return weights.of[number] >> weights.class_bits;
}

static inline ClassIndex weights_class(Weights weights, uint32_t number) {
    return (ClassIndex)(weights.of[number] & (((uint64_t)1 << weights.class_bits) - 1));
}

static inline void weights_add_size(Weights weights, uint32_t to, uint32_t from) {
    weights.of[to] += weights_size(weights, from) << weights.class_bits;
}
