// The phases inside a pause. An event keeps only the one that best explains its length.
#pragma once

#include "analyzer/gclog/scan.h"

// Keeps the phase if it is the longest so far. A known part of another phase, such as "Object Copy", takes
// that one's place if it is at least half as long, in whichever order the two come.
void gc_phase_offer(GcEvent *event, GcText name, double seconds);

// Reads "Marking Phase 1.2ms", "Other: 0.1ms", "Object Copy (ms): Min: 0.1, Avg: 0.2" or
// "class unloading, 0.0123 secs". Returns false unless the text starts with a known phase and its time.
bool gc_scan_phase(GcText text, GcText *name, double *seconds);

// What makes this phase long and what helps, or NULL.
const char *gc_phase_advice(const char *name);
