// Chooses the suspect that a verdict is about, by its size, by when it came and by how telling its evidence
// is.
#pragma once

#include "analyzer/diagnose/candidate.h"

typedef struct {
    const Candidate *culprit;     // NULL if none is large enough
    const Candidate *rival;       // one that came close and points the other way, or NULL
    const Candidate *passed_over; // a larger one that is not what grew, or NULL
    FactId why_passed_over;
    Confidence least_cleared; // the lowest confidence that any large suspect is no leak
} Choice;

Choice culprit_choose(const Situation *situation, const Candidate *candidates, size_t count);
