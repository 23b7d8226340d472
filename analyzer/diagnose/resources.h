// What a JVM can run out of besides heap: metaspace, direct memory and threads. Also its limits, as far as
// its own statics tell them.
#pragma once

#include "analyzer/diagnose/suspects.h"

typedef ARRAY(Charge) Charges;

// Sets the facts of the whole dump, and returns what to charge to holdings. Release the items with free().
Charges resources_measure(Heap *heap, Findings *findings);
// Whether enough of it is in use to look for its owners.
bool resources_are_notable(const Facts *facts, Area area);
// Appends a suspect for each large group of threads that are alike.
void resources_find_thread_piles(Heap *heap, Findings *findings);

// Whether the thread is waiting with no work in hand: for a task, for a message, or for good.
bool resources_thread_is_idle(Heap *heap, uint32_t thread);
// The executor whose worker the thread is, or NO_OBJECT.
ObjectIndex resources_thread_pool(Heap *heap, uint32_t index);
