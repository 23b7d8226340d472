// What would be freed if some objects were gone together, or some references were null. That is more than
// each frees alone, since it includes what only they share.
//
// Only what is charged to them can be freed. Of that, an object stays if a reference from the rest of the
// heap still leads to it; the dominators tell where such a reference may come in, and often that none does.
#pragma once

#include "analyzer/ownership/cuts.h"

// The result has a bit for each object, and includes those of `objects` that are reachable. Release it with
// pages_free().
uint64_t *freed_find(Cuts *cuts, const ObjectIndex *objects, size_t count);
