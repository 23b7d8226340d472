// Holds a dump against a budget. A rule that cannot be judged is an error, never a pass.
#pragma once

#include "analyzer/gate/outcome.h"

typedef struct {
    Outcome *outcomes; // one for each rule
    size_t count, failures;
    const char *jdk_change; // a sentence if the baseline is of another JDK, or else NULL
    Arena arena;
} Gate;

bool gate_has_rule(const Budget *budget, RuleKind kind);
// Fails if a rule needs a baseline or a log that is not given. Ask this before the long work.
bool gate_check_inputs(const Budget *budget, bool has_baseline, bool has_logs, Error *error);
// Destroy the gate after a failure too. The outcomes point into the budget.
bool gate_run(Gate *gate, Query *query, const Budget *budget, GateInputs inputs, Error *error);
void gate_destroy(Gate *gate);
