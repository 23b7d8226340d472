// Observations of a whole dump: the JVM's limits, as far as its own statics tell them, its classes, and the
// OutOfMemoryErrors that it threw.
#pragma once

#include "analyzer/diagnose/findings.h"

// Returns the classes to charge to holdings. Release the items with free().
Charges resources_observe(Query *query, Findings *findings);
// Whether enough of it is in use to look for accumulation points.
bool resources_are_notable(const Findings *findings, Area area);
