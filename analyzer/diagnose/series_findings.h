// What the diagnosis without a dump comes to (series_diagnosis.h).
#pragma once

#include "analyzer/diagnose/memory_areas.h"
#include "analyzer/diagnose/verdict.h"
#include "analyzer/evidence/recording_suspects.h"
#include "analyzer/evidence/trends.h"

// A class that grows.
typedef struct {
    const ClassTrend *class;
    Origin origin;
} ClassSuspect;

// Threads of one name.
typedef struct {
    const char *name, *frame; // as in ThreadCount
    uint64_t first, last;     // in the first thread dump and in the last
} ThreadSuspect;

typedef struct {
    const Measurements *measurements;
    Trends trends;
    Situation situation;
    Candidate areas[AREA_NONE];
    // It has no culprit. Its area is the one that grows or ran out, or else AREA_NONE.
    Verdict verdict;
    ARRAY(ClassSuspect) classes;  // the most telling first
    ARRAY(ThreadSuspect) threads; // the largest gain first, and then the largest group
    SampledSuspects sampled;
    MemoryAreas memory;

    Suspect blanks[AREA_NONE];
    Observations nothing_seen;
    Arena arena;
} SeriesDiagnosis;

// What the verdict is about, or NULL.
static inline const Measured *series_diagnosis_subject(const SeriesDiagnosis *diagnosis) {
    return diagnosis->verdict.area == AREA_NONE ? NULL
                                                : &diagnosis->areas[diagnosis->verdict.area].subject.measured;
}
