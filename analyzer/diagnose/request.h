// The allocation that failed is not in the dump, so where it must have been huge its frame stands in for it.
#pragma once

#include "analyzer/diagnose/findings.h"
#include "analyzer/diagnose/situation.h"

// Appends the request to the suspects, if the heap ran out with room to spare.
void request_add(const Heap *heap, const Situation *situation, Findings *findings);
