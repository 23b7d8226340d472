// What each finding is called, and what to do about it under each collector.
#pragma once

#include "analyzer/gclog/finding_kind.h"

typedef struct {
    const char *name, *title;
} GcFindingNames;

extern const GcFindingNames GC_FINDING_NAMES[GC_FINDING_KINDS];

// `jdk` is the feature release, or 0 if unknown. The advice has no flag that this JVM would refuse.
const char *gc_advice(GcFindingKind kind, const char *collector, int jdk);
