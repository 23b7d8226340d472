// Suspects that are no accumulation of bytes in one container: objects that a pack says must never outlive
// their use, such as a destroyed Activity, and old class loaders. Each is one suspect with all that it holds.
#pragma once

#include "analyzer/diagnose/findings.h"

// Gives each such object a holding of its own, however small it is.
void leaked_objects_charge(Query *query, Charges *charges);
// Call it after the suspects of the heap and of metaspace were found.
void leaked_objects_find(Query *query, const HoldingMap *map, Findings *findings);
