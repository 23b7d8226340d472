// What to do about a verdict, in at most three items: the fix, the room that would do, and the command that
// would settle a doubt.
#pragma once

#include "analyzer/diagnose/verdict.h"

// Each takes a size.
extern const char *const LIMIT_FLAGS[AREA_THREADS];

typedef struct {
    const char *dump_name;        // for the commands
    const Experiment *experiment; // may be NULL
    const char *other_holders;    // the owners that also keep the culprit alive, in a phrase; may be NULL
} AdviceInputs;

void advice_add(Verdict *verdict, const Situation *situation, AdviceInputs inputs, Arena *arena);
