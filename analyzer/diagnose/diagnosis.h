// The whole diagnosis of a heap: from its findings, and whatever else the user has, to the verdict and its
// advice.
#pragma once

#include "analyzer/diagnose/findings.h"
#include "analyzer/diagnose/memory_areas.h"
#include "analyzer/diagnose/series_findings.h"
#include "analyzer/diagnose/verdict.h"
#include "analyzer/growth/growth.h"

// What the user has besides the dump. All but the name may be NULL.
typedef struct {
    const char *dump_name; // for the commands in the advice
    const GcSummary *log;
    const Baseline *baseline;
    const Experiment *experiment;
    const SeriesDiagnosis *series;
} DiagnosisInputs;

typedef struct {
    Findings findings;
    Growth growth; // empty without a baseline
    Situation situation;
    Candidate *candidates; // the suspects with their facts, the culprit first
    size_t candidate_count;
    Verdict verdict;
    MemoryAreas memory;
    bool has_foreign_histograms; // They are of another program, and were not weighed.
} Diagnosis;

Diagnosis *diagnosis_make(Query *query, DiagnosisInputs inputs);
void diagnosis_destroy(Diagnosis *diagnosis);

// NULL if no suspect is large enough to weigh.
static inline const Suspect *diagnosis_culprit(const Diagnosis *diagnosis) {
    return diagnosis->verdict.culprit ? diagnosis->verdict.culprit->subject.suspect : NULL;
}
