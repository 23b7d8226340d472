// The rules on owners: what a pattern matches, how large that is, and how much it has grown.
#pragma once

#include "analyzer/gate/judge.h"

// Fails if nothing matches, with the new name of a renamed field or else the nearest name.
bool owner_rules_match(Judge *judge, const char *pattern, Matches *matches, Error *error);

RuleJudge owner_rules_judge_size, owner_rules_judge_growth;
