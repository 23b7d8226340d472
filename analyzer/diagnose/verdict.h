// Leak or overflow: weighs the rules for each suspect, picks the culprit, and says what to do.
#pragma once

#include "analyzer/diagnose/suspects.h"
#include "analyzer/gclog/summary.h"
#include "analyzer/growth/growth.h"

typedef enum {
    VERDICT_LEAK,
    VERDICT_OVERFLOW,
    VERDICT_HEALTHY,
    VERDICT_INCONCLUSIVE,
    VERDICT_KIND_COUNT
} VerdictKind;
typedef enum { CONFIDENCE_LOW, CONFIDENCE_MEDIUM, CONFIDENCE_HIGH, CONFIDENCE_COUNT } Confidence;

extern const char *const VERDICT_KIND_NAMES[VERDICT_KIND_COUNT];
extern const char *const CONFIDENCE_NAMES[CONFIDENCE_COUNT];

typedef struct {
    const char *rule;
    int points; // for a leak above 0, against it below; 0 for what only sets the scene
    const char *text;
} Evidence;

typedef struct {
    VerdictKind kind;
    Area area;
    Confidence confidence;
    bool has_culprit; // it is then the first suspect
    ARRAY(Evidence) evidence;
    ARRAY(const char *) advice;
} Verdict;

// What running the program again with other limits showed.
typedef struct {
    VerdictKind kind; // a leak or an overflow
    const char *finding;
    const char *enough; // for an overflow, the least flag with which it completed
} Experiment;

// What the user has besides the dump.
typedef struct {
    const char *dump_name;        // for the commands in the advice
    const GcSummary *log;         // may be NULL
    const Growth *growth;         // since a baseline; may be NULL
    const Experiment *experiment; // may be NULL
} Testimony;

// Moves the culprit to the front of the suspects, to which it may add owners that grew, and a request that
// never reached the heap.
// The texts live in the findings' arena.
Verdict verdict_reach(Heap *heap, Findings *findings, Testimony testimony);
void verdict_destroy(Verdict *verdict);
