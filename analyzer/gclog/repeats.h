// Recognises events that a log has given before, as where two exports overlap. Its memory is bounded.
#pragma once

#include "analyzer/gclog/event.h"
#include "base/map.h"

// `{0}` is an empty one.
typedef struct {
    uint64_t *recent; // The keys of the latest events, in a ring.
    uint64_t count;   // Of all that were added.
    uint64_t indexed; // How many of them are in `places`, which is filled only on demand.
    Map places;       // From a key to its event's number.
    Map sampled;      // The same for one in a thousand, of any age.
} GcRepeats;

// What identifies the event, whichever of its detail lines are there. 0 if it has neither a clock nor an id.
uint64_t gc_repeats_key(const GcEvent *event);
// Looks among the latest events, from number `first` on.
bool gc_repeats_has(GcRepeats *repeats, uint64_t key, uint64_t first);
// True for about one in a thousand of the repeats that come too late for that.
bool gc_repeats_has_long_ago(const GcRepeats *repeats, uint64_t key);
void gc_repeats_add(GcRepeats *repeats, uint64_t key);
void gc_repeats_destroy(GcRepeats *repeats);
