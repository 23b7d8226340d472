// The classes of the JVM's own loaders are GC roots. No field holds them, so their loader is the suspect.
#pragma once

#include "analyzer/diagnose/findings.h"
#include "analyzer/diagnose/situation.h"

// Appends that loader to the suspects, if metaspace ran out or many classes were generated into it, and its
// classes are the likelier cause.
void lasting_classes_add(const Heap *heap, const Situation *situation, Findings *findings);
