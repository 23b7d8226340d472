// A suspect with its facts, and what those weigh.
#pragma once

#include "analyzer/diagnose/weighing.h"

typedef struct {
    Subject subject;
    Facts facts;
    Weighing weighing;
} Candidate;

static inline Candidate candidate_of(Subject subject, Facts facts) {
    return (Candidate){subject, facts, weigh(&facts, NO_FACT)};
}
