// The rules on GC logs: pause time, throughput and full collections. docs/gc-logs.md describes them.
#pragma once

#include "analyzer/gate/judge.h"

// Fails if the logs cannot answer this rule. Any other kind of rule passes.
bool gc_rules_prepare(Judge *judge, const Rule *rule, Error *error);
// Sets the outcome of a rule that was prepared.
RuleJudge gc_rules_judge;
