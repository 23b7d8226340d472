// The diagnosis that needs no dump: each memory area is weighed as a suspect is, by the facts of its series
// and of the GC log. With a dump, diagnosis.h builds on it.
#pragma once

#include "analyzer/diagnose/series_findings.h"

// The measurements must be settled, and outlast the result. `log` may be NULL, and so may the knowledge if
// there are no classes.
SeriesDiagnosis *series_diagnosis_make(const Measurements *measurements, const GcSummary *log,
                                       const Knowledge *knowledge);
// Accepts NULL.
void series_diagnosis_destroy(SeriesDiagnosis *diagnosis);
