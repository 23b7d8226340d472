// Leak or overflow. The verdict is a pure function of the situation and of the suspects' facts: it reads no
// dump.
#pragma once

#include "analyzer/diagnose/candidate.h"

// What running the program again with other limits showed.
typedef struct {
    VerdictKind kind; // a leak or an overflow
    const char *finding;
    const char *enough; // the least flag with which it completed, or NULL
} Experiment;

// How evidence for the other side begins.
#define AGAINST "Against this: "

typedef struct {
    const char *rule; // or the name of a fact or circumstance that has no points
    int points;       // for a leak above 0, against it below
    EvidenceKind kind;
    const char *text;
} Evidence;

typedef struct {
    VerdictKind kind;
    Area area;
    Confidence confidence;
    // The suspect that the verdict is about, or NULL. A healthy heap's is the one that is least cleared.
    const Candidate *culprit;
    Weighing weighing; // the culprit's
    // Whatever changed the outcome is here.
    ARRAY(Evidence) evidence;
    ARRAY(const char *) advice;
    bool has_more_outside; // an area outside the heap is large, and larger than it
} Verdict;

// `experiment` may be NULL. The advice is left empty, and the texts live in the arena.
Verdict verdict_decide(const Situation *situation, const Candidate *candidates, size_t count,
                       const Experiment *experiment, Arena *arena);
// Adds evidence that has no points.
static inline void verdict_note(Verdict *verdict, const char *name, EvidenceKind kind, const char *text) {
    ARRAY_PUSH(&verdict->evidence, (Evidence){name, 0, kind, text});
}
// Adds to the evidence the rules that hold in the verdict's weighing, those of its own side first.
void verdict_add_rules(Verdict *verdict, const Facts *facts, Arena *arena);
void verdict_destroy(Verdict *verdict);
