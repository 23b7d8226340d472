// The evidence for and against a leak, as one table of small named rules. docs/verdict.md explains each.
#pragma once

#include "analyzer/diagnose/situation.h"

// One suspect on trial.
typedef struct {
    const Situation *situation;
    const Suspect *suspect;
    bool has_baseline;
    double before, now; // what its owner held in the baseline and holds now, in the measure of its area
    Arena *arena;
} Trial;

typedef enum {
    SIDE_LEAK,   // the program will not need these objects again
    SIDE_NEEDED, // it does: an overflow if memory ran out, and otherwise healthy
} Side;

typedef struct {
    const char *name;
    Side side;
    int points;
    // The log speaks of the whole heap, so its rules do not help to choose between suspects.
    bool is_from_log;
    // Data that is being loaded lies as untouched as a leak, and a leak's listeners are called. So the rules
    // of an object's history may tip a verdict or cast doubt on it, but never raise its confidence.
    bool is_from_history;
    // Returns the evidence as a sentence, or NULL where the rule does not hold.
    const char *(*observe)(const Trial *trial);
    // What to do if this is the weightiest rule with any advice. `@` stands for the owner, and `#` for the
    // ThreadLocal on its chain.
    const char *advice;
} Rule;

enum { MOST_RULES = 64 };
extern const Rule RULES[];
extern const size_t RULE_COUNT;

// The suspect has reached the size that it was meant to have, so it is not what grows.
bool trial_is_settled(const Trial *trial);
