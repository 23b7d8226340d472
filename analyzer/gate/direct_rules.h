// The rules on direct memory.
#pragma once

#include "analyzer/gate/judge.h"

// The larger of the direct buffers' capacities and the JDK's own count, as the index has recorded them.
uint64_t direct_memory_used(Query *query);

RuleJudge direct_rules_judge_size, direct_rules_judge_growth;
