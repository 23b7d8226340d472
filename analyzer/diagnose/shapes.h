// Turns accumulation points into suspects, with the observations of their shape.
#pragma once

#include "analyzer/diagnose/findings.h"

// What each area is weighed by. Threads are counted from their stacks, and have MEASURE_COUNT.
extern const Measure AREA_MEASURES[AREA_NONE];

// Appends the area's suspects, the largest first. `map` may be NULL.
void shapes_find(Query *query, const HoldingMap *map, Area area, Findings *findings);
// The suspect that one holding would be, with all that lies under it.
Suspect shapes_suspect_at(Query *query, const HoldingMap *map, Findings *findings, uint32_t holding);
// Removes the heap's suspects at or under the holding, for which one suspect now stands.
void shapes_absorb(Findings *findings, uint32_t holding);

// For each holding, the position of the nearest suspect at or above it, or NO_SUSPECT. It takes the suspects
// of that area, and for the heap also those that stand for all they hold. Release it with free().
#define NO_SUSPECT UINT32_MAX
uint32_t *shapes_assign_holdings(const Heap *heap, const Findings *findings, Area area);
