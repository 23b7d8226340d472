// Works out the situation from a dump and its log.
#pragma once

#include "analyzer/diagnose/findings.h"
#include "analyzer/diagnose/situation.h"

// `log` may be NULL.
Situation assess_situation(const Heap *heap, Findings *findings, const GcSummary *log);
