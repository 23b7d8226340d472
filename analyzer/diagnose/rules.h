// The evidence for and against a leak, as one table. A rule is a row over facts, and docs/verdict.md explains
// each.
#pragma once

#include "analyzer/diagnose/facts.h"

typedef enum {
    SIDE_LEAK,   // the program will not need these objects again
    SIDE_NEEDED, // it does: an overflow if memory ran out, and otherwise healthy
} Side;

enum { MOST_RULE_FACTS = 3, MOST_EXCEPTIONS = 24, MOST_RULES = 96 };

typedef struct {
    const char *name;
    Side side;
    int points;
    // All must be true. The first gives the rule its kind of evidence and its sentence.
    FactId all[MOST_RULE_FACTS];
    // None may be true: with one of these, the facts above would be the same for either side.
    FactId unless[MOST_EXCEPTIONS];
    // The log speaks of the whole heap, so its rules do not help to choose between suspects.
    bool is_from_log;
    // Data that is being loaded lies as untouched as a leak, and a leak's listeners are called. So the rules
    // of an object's history may tip a verdict or cast doubt on it, but never raise its confidence.
    bool is_from_history;
    // What to do if this is the weightiest rule with any advice, as suspect_fill_in() takes it.
    const char *advice;
    // In its place, where the collection is the inside of somebody else's code.
    const char *library_advice;
} VerdictRule;

extern const VerdictRule RULES[];
extern const size_t RULE_COUNT;

// `ignored` is a fact that is not taken as an exception, or NO_FACT.
bool rule_holds(const VerdictRule *rule, const Facts *facts, FactId ignored);

static inline EvidenceKind rule_kind(const VerdictRule *rule) {
    return FACT_TYPES[rule->all[0]].kind;
}

static inline int rule_signed_points(const VerdictRule *rule) {
    return rule->side == SIDE_LEAK ? rule->points : -rule->points;
}
