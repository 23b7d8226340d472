// How each kind of rule is judged, and what is blamed when it fails.
#pragma once

#include "analyzer/gate/gate.h"
#include "analyzer/growth/growth.h"
#include "analyzer/ownership/owner_sizes.h"

// What a rule's pattern matches.
typedef struct {
    const bool *classes;
    ARRAY(size_t) owners;
    const char *warning;
} Matches;

typedef struct {
    Heap *heap;
    const Budget *budget;
    GateInputs inputs;
    Arena *arena;
    OwnerSizes *owners;
    Growth growth;    // measured on first use
    Matches *matches; // by rule
} Judge;

typedef void RuleJudge(Judge *judge, const Matches *matches, Outcome *outcome);

typedef enum { NEEDS_NOTHING, NEEDS_BASELINE, NEEDS_LOG } Need;
typedef enum { MATCHES_NOTHING, MATCHES_CLASSES, MATCHES_OWNERS } Matching;

typedef struct {
    RuleJudge *judge;
    Need need;
    Matching matching;
} RuleMethod;

extern const RuleMethod RULE_METHODS[RULE_KIND_COUNT];
