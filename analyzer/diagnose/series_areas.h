// For each kind of memory that can run out, the series that speaks best for it.
#pragma once

#include "analyzer/diagnose/measured.h"
#include "analyzer/evidence/trends.h"
#include "analyzer/knowledge/rows.h"

// Its count is 0 if nothing measures the area. With `has_floor`, a GC log gives what collections leave.
Measured series_of_area(const Trends *trends, Area area, bool has_floor, Arena *arena);
