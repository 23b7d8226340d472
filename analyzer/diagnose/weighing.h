// Weighs the rules that hold for one suspect. The kinds of evidence are taken in turn, the surest first. Once
// one kind is clearly for a side, those below it can lower the confidence but cannot turn the verdict.
#pragma once

#include "analyzer/diagnose/rules.h"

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

// A rule of this weight tells something by itself, where the lighter ones are hints.
enum { TELLING_POINTS = 4 };

typedef struct {
    bool holds[MOST_RULES];
    int margin;        // for a leak above 0
    int own_points[2]; // by side, without the rules of the log and of the history
    int weightiest[2];
    VerdictKind kind;
    Confidence confidence;
} Weighing;

// `ignored` is as for rule_holds().
Weighing weigh(const Facts *facts, FactId ignored);
