// What to do about a verdict: the fix, the room that would do, or the command that would settle a doubt.
#pragma once

#include "analyzer/diagnose/rules.h"
#include "analyzer/diagnose/verdict.h"

// Each takes a size.
extern const char *const LIMIT_FLAGS[AREA_THREADS];

// `culprit` may be NULL. `held` has the sentence of each rule that held for it.
void advice_add(Verdict *verdict, const Situation *situation, const Trial *culprit, const char *const *held,
                Testimony testimony, Arena *arena);
