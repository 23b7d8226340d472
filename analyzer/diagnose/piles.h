// Turns accumulation points into suspects.
#pragma once

#include "analyzer/diagnose/suspects.h"

// Appends the area's suspects, the largest first, with the facts of their shape.
void piles_find(Heap *heap, const Holdings *holdings, Area area, Findings *findings);
// The suspect that one holding would be. Its texts are the holdings' own.
Suspect piles_suspect_at(Heap *heap, const Holdings *holdings, uint32_t holding, Arena *arena);
