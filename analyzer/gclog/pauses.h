// Gathers the figures of a summary that describe pauses, in memory that does not grow with their number.
#pragma once

#include "analyzer/gclog/summary.h"

typedef struct GcPauses GcPauses;

GcPauses *gc_pauses_create(GcSummary *summary);
void gc_pauses_add(GcPauses *pauses, const GcEvent *pause);
// Completes the summary's figures.
void gc_pauses_conclude(GcPauses *pauses);
void gc_pauses_destroy(GcPauses *pauses);
