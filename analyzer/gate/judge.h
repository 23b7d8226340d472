// What all kinds of rule share while a budget is judged.
#pragma once

#include "analyzer/gate/outcome.h"
#include "analyzer/growth/renames.h"
#include "analyzer/ownership/owner_sizes.h"

// What a rule's pattern matches.
typedef struct {
    const bool *classes;
    ARRAY(size_t) owners;
    const char *warning;
} Matches;

typedef struct {
    Query *query;
    const Budget *budget;
    GateInputs inputs;
    Arena *arena;
    OwnerSizes *owners;
    Growth growth;     // measured on first use
    Renames renames;   // likewise
    uint64_t given_up; // likewise: what the application's fields have shrunk by
    bool knows_renames, knows_given_up, has_other_jdk;
    uint64_t *weakly_held; // instances by class, counted on first use
    Matches *matches;      // by rule
} Judge;

typedef void RuleJudge(Judge *judge, const Matches *matches, Outcome *outcome);

// NULL without a baseline.
const Growth *judge_growth(Judge *judge);
// The sum of the rows of `diff`. Needs a baseline.
uint64_t judge_growth_of_all_owners(Judge *judge);
// Gives the outcome the chain to an object, and that chain's owner. Accepts NO_OBJECT.
void judge_blame(Judge *judge, Outcome *outcome, ObjectIndex object);
// Records what was measured, and returns whether that is within the limit.
bool outcome_settle(Outcome *outcome, double actual);

// In bytes, or as a fraction of what it was.
double change_in(Unit unit, Change bytes);
// "grew by 2.0 MB, from 1.0 MB to 3.0 MB"
const char *change_text(Change bytes, Arena *arena);
