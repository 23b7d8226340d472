// The facts of a whole dump: the JVM's limits, as far as its own statics tell them, its use of metaspace and
// direct memory, and the OutOfMemoryError that it threw.
#pragma once

#include "analyzer/diagnose/suspects.h"

#define DIRECT_LIMIT_PROPERTY "sun.nio.MaxDirectMemorySize"

typedef ARRAY(Charge) Charges;

// Sets the facts of the whole dump, and returns what to charge to holdings. Release the items with free().
Charges resources_measure(Heap *heap, Findings *findings);
// Only the direct buffers of those.
Charges resources_direct_buffers(Heap *heap);
// Whether enough of it is in use to look for its owners.
bool resources_are_notable(const Facts *facts, Area area);
