// A copy of the parts of a dump that are mostly long primitive arrays, with those arrays emptied. In the dump
// each of them costs a read of its own, so a second pass is much quicker through the copy.
#pragma once

#include "base/memory.h"
#include "hprof/items.h"
#include "hprof/outline.h"

enum { LEAST_EMPTIED_BYTES = 1024 };

typedef struct Condensed Condensed;

// The copy only saves time. If the disk has no room for it, nothing is condensed.
Condensed *condensed_create(const HprofFile *dump);
// To be read once all is written.
const HprofFile *condensed_file(Condensed *condensed);
// Accepts NULL.
void condensed_destroy(Condensed *condensed);

// One thread's span while it is condensed. Start with `{0}`, and release `bytes` with free().
typedef struct {
    uint8_t *bytes;
    size_t size;
    uint64_t next; // in the dump
    bool is_abandoned;
} Condenser;

static inline uint64_t condensed_contents_bytes(const HprofItem *array) {
    return (uint64_t)array->length * HPROF_TYPES[array->type].bytes;
}

// For each long or already emptied primitive array of the span that begins at `start`, when the cursor has
// just passed it.
void condenser_empty(Condenser *condenser, HprofCursor cursor, uint64_t start, HprofItem array);
// Returns where the span lies in the copy, or an empty one if it is better read in the dump.
HprofSpan condenser_finish(Condenser *condenser, HprofWindow *window, HprofSpan span, Condensed *condensed);
