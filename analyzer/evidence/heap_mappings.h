// How much of the heap is resident. /proc/PID/smaps does not name the heap, but that is a run of mappings as
// long as its limit.
#pragma once

#include "analyzer/evidence/measurements.h"

// Adds a point for each memory map in which the heap is found, once the measurements have its limit.
void heap_mappings_measure(Measurements *measurements);
