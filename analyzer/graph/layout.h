// How large objects were in the JVM.
#pragma once

#include "analyzer/graph/catalog.h"
#include "base/bits.h"

typedef enum {
    PACKING_DENSE,    // HotSpot 15 and later: a subclass fills its superclass's gaps
    PACKING_BY_CLASS, // older HotSpot: each class has a block of its own
    PACKING_SUMMED,   // MAT's estimate of that, with no gaps inside a block
    PACKING_RECORDED, // Android and Native Image write true sizes
} FieldPacking;

typedef struct {
    unsigned header_bytes, reference_bytes, alignment;
    unsigned array_header_bytes; // where a byte[]'s elements start
    unsigned word_bytes;         // of a native pointer
    FieldPacking packing;
} Layout;

static inline uint64_t layout_array_size(const Layout *layout, unsigned element_bytes, uint32_t length) {
    return round_up(round_up(layout->array_header_bytes, element_bytes) + (uint64_t)length * element_bytes,
                    layout->alignment);
}

// A virtual thread's StackChunk is followed by its stack, and by one bit for each place that could hold a
// reference.
static inline uint64_t layout_stack_size(const Layout *layout, uint32_t words) {
    uint64_t bytes = (uint64_t)words * layout->word_bytes;
    return round_up(bytes + round_up(bytes / layout->reference_bytes, 64) / 8, layout->alignment);
}
