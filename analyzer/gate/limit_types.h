// The values of a budget's limits, as people type them.
#pragma once

#include "analyzer/gate/rule.h"

// Sets the rule's unit and limit, or returns false.
typedef bool LimitParser(const char *text, Rule *rule);

typedef struct {
    LimitParser *parse;
    const char *expected; // "a size such as 200MB"
} LimitType;

extern const LimitType LIMIT_SIZE, LIMIT_GROWTH, LIMIT_COUNT, LIMIT_DURATION, LIMIT_SHARE;
