// How each kind of rule is judged, and what is blamed when it fails.
#pragma once

#include "analyzer/gate/judge.h"

typedef enum { NEEDS_NOTHING, NEEDS_BASELINE, NEEDS_LOG } Need;
typedef enum { MATCHES_NOTHING, MATCHES_CLASSES, MATCHES_OWNERS } Matching;

typedef struct {
    RuleJudge *judge;
    Need need;
    Matching matching;
} RuleMethod;

extern const RuleMethod RULE_METHODS[RULE_KIND_COUNT];
