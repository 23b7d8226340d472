// Brings what was measured over time to bear on the diagnosis of a dump.
#pragma once

#include "analyzer/diagnose/class_growth.h"
#include "analyzer/diagnose/findings.h"
#include "analyzer/diagnose/series_findings.h"

typedef struct {
    const SeriesDiagnosis *series; // NULL if there is none
    GrownHoldings grown;
    bool is_foreign; // The histograms are of another program.
} SeriesMatch;

// Adds a suspect for each holding that grew and is not yet one. `series` may be NULL.
SeriesMatch series_match(Query *query, Findings *findings, const SeriesDiagnosis *series);
// The series that speaks for the suspect. Its count is 0 if there is none.
Measured series_match_suspect(const SeriesMatch *match, const Findings *findings, const Suspect *suspect);
// A dump shows no growth by itself, so growth that none of its suspects accounts for must not end as
// `healthy`. Returns whether the verdict is now that of the series, with its advice.
bool series_match_amend(const SeriesMatch *match, Verdict *verdict, const Situation *situation,
                        const Candidate *candidates, size_t count);
