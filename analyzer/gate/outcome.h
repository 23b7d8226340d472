// What the rules of a budget are given, and what becomes of each.
#pragma once

#include "analyzer/diagnose/diagnosis.h"
#include "analyzer/gate/budget.h"
#include "analyzer/gate/pauses.h"
#include "analyzer/growth/baseline.h"
#include "analyzer/ownership/chain.h"

// What the rules may need besides the dump.
typedef struct {
    const char *dump_name;
    const Baseline *baseline; // with its owners, if the budget asks about their growth; or NULL
    const Pauses *pauses;     // or NULL
    bool show_values;
    const Experiment *experiment; // or NULL
} GateInputs;

typedef struct {
    const Rule *rule;
    bool has_passed;
    bool is_unmatched;   // an optional rule that has nothing to count
    double actual;       // in the rule's unit
    const char *verdict; // in its place, for a rule on the verdict
    const char *remark;  // prose with `code` in it, or NULL
    const char *warning; // why a rule that passed may have checked nothing, or NULL
    // What is behind a failure: the field or method, or NULL, and a chain, which may have no steps.
    const char *owner;
    Chain chain;
} Outcome;
