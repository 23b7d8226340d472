// Copying the live objects out of the condemned chunks, by one thread or several.
#pragma once

#include "vm/gc/work.h"

enum { MAX_AGE = 15 };

// Where copies go. Both functions are called by several threads at once.
typedef struct {
    char *(*allocate)(size_t size, size_t *buffer_size); // As Collector.allocate.
    void (*give_back)(char *start, char *end);
} Destination;

typedef struct {
    Destination survivor, old; // Without an old space, everything goes to the first.
    unsigned workers, tenuring_threshold;
    bool whole_heap, clear_soft; // With the whole heap condemned, classes are unloaded too.
    unsigned region_shift;       // If not 0, a card is also dirtied for a reference between two old regions.
    ARRAY(Ref *) remembered;     // The slots outside the condemned chunks that point into them.

    // The outcome. An object for which there was no room stays where it is, and is listed as stranded.
    size_t copied, promoted, bytes_of_age[MAX_AGE + 1];
    ObjectList stranded;
} Evacuation;

// Empties `remembered`. The lists keep their memory, for the next time.
void evacuate(Evacuation *evacuation);
// A SlotVisitor that adds to `remembered`. The context is the Evacuation.
void evacuation_remember(Ref *slot, void *context);
// The age at which to promote next time, so that the survivors take no more than their share of `capacity`.
unsigned evacuation_next_threshold(const Evacuation *evacuation, size_t capacity);
