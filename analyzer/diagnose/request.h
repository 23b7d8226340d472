// The allocation that failed is not in the dump, so where it must have been huge its frame stands in for it.
#pragma once

#include "analyzer/diagnose/situation.h"

// A heap that ran out while no fuller than this had room for ordinary objects.
#define ROOM_FOR_MORE 0.7

// Appends the request to the suspects, if the heap ran out with room to spare.
void request_add(const Situation *situation, Findings *findings);
