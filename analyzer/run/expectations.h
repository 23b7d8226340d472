// Checks a run and its verdict against what the scenario expects.
#pragma once

#include "analyzer/gate/gate.h"
#include "analyzer/run/lab.h"

// Adds an outcome for each expectation to those of the budget. The gate is `{0}` if there is no budget.
void expectations_judge(Gate *gate, const Scenario *scenario, const Run *run, Query *query,
                        const Diagnosis *diagnosis);
