// Compares today's owner sizes with the figures that release 0.1.0 stored in baselines and budgets.
//
// That release left out an owner's indirect bytes, and what it charged to a thread instead of a static.
#pragma once

#include "analyzer/gate/judge.h"

// What the owner's size was when the baseline of version 1 was made. `stored` is the baseline's figure, and
// the size has the marks of pool_owners_mark_growth().
uint64_t old_sizes_before(Judge *judge, OwnerSize size, uint64_t stored);

// What counts against a limit in a budget that 0.1.0 generated. Where the owner leads indirectly to the
// target of another owner that is within its own limit, that limit was set for those bytes and this one was
// not.
uint64_t old_sizes_within_limit(Judge *judge, const Matches *matches, OwnerSize size);
