// A suspect with its facts.
#pragma once

#include "analyzer/diagnose/facts.h"

typedef struct {
    Subject subject;
    Facts facts;
} Candidate;
