// What was measured over time, and the files that it came from.
#pragma once

#include "analyzer/diagnose/series_findings.h"
#include "analyzer/report/document.h"

// The verdict and the suspects, for a report with no dump.
void view_series_verdict(DocNode *parent, const SeriesDiagnosis *diagnosis, uint64_t top);
// How fast the verdict's subject grows, and the time left, for scripts. `measured` may be NULL.
void view_series_rate(DocNode *verdict, const Measured *measured);
// The growth of classes and thread groups, the resident size against its parts, and with `has_charts` charts.
void view_series(DocNode *parent, const SeriesDiagnosis *diagnosis, uint64_t top, bool has_charts);
// What `diff` shows of two histograms.
void view_histogram_diff(DocNode *parent, const Measurements *measurements, const Trends *trends,
                         uint64_t top);
