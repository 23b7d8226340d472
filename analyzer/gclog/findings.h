// Gathers the signs of trouble in events, and turns them into findings with evidence and advice.
#pragma once

#include "analyzer/gclog/finding_kind.h"
#include "analyzer/gclog/watch.h"

// The events that show one kind of trouble.
typedef struct {
    uint64_t count, full_gcs;
    double duration;
    GcEvent first, longest;
} GcSymptom;

// `{0}` is an empty one.
typedef struct {
    GcSymptom symptoms[GC_FINDING_KINDS];
    GcThrash worst_thrash;
    int64_t thrash_heap_max;
} GcEvidence;

// Call it after the watch has seen the event.
void gc_evidence_add(GcEvidence *evidence, const GcEvent *event, const GcWatch *watch);

// Sets the findings of a summary whose figures are complete. `watch` is that of the summary's run.
void gc_findings_make(GcSummary *summary, const GcEvidence *evidence, const GcWatch *watch);
