// Gives suspects their allocating lines from a flight recording. docs/jfr.md says when a sample is taken to
// belong to a suspect.
#pragma once

#include "analyzer/diagnose/findings.h"
#include "analyzer/evidence/measurements.h"

// The measurements must be settled. Suspects that have sites from the dump itself are left as they are.
void sampled_sites_add(Query *query, const Measurements *measurements, Findings *findings);
