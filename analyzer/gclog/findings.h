// Gathers the signs of trouble in events, and turns them into findings with evidence and advice.
#pragma once

#include "analyzer/gclog/watch.h"

typedef enum {
    GC_FINDING_OUT_OF_MEMORY,
    GC_FINDING_THRASH,
    GC_FINDING_RISING_FLOOR,
    GC_FINDING_METASPACE,
    GC_FINDING_PROMOTION_FAILURE,
    GC_FINDING_CONCURRENT_MODE_FAILURE,
    GC_FINDING_EVACUATION_FAILURE,
    GC_FINDING_STALL,
    GC_FINDING_HUMONGOUS,
    GC_FINDING_SYSTEM_GC,
    GC_FINDING_PREMATURE_PROMOTION,
    GC_FINDING_STARVED_PAUSE,
    GC_FINDING_KINDS
} GcFindingKind;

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
