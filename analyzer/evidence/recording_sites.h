// The allocating lines of sampled objects.
#pragma once

#include "analyzer/evidence/measurements.h"
#include "analyzer/evidence/sampled_site.h"

typedef ARRAY(const OldObject *) OldObjects;

// Those of the recording that was written last, since an earlier one of the JVM has many of the same. Release
// the items with free().
OldObjects recording_old_objects(const Measurements *measurements);

// The stack's most telling frame. The name is NULL for an empty stack. A recording names no source files, so
// the file is the one that javac asks of a public class. Only the heap's knowledge of packages is used.
Site recording_site_of(const Heap *heap, SampledStack stack, Arena *arena);
// The lines that made a good share of the objects.
SampledSites recording_sites_of(const Heap *heap, OldObjects objects, Arena *arena);
