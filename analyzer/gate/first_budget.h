// Proposes a budget that a dump passes with room to spare.
#pragma once

#include "analyzer/gate/pauses.h"
#include "analyzer/heap/query.h"

// The text of the file. Growth rules are written only `with_growth`, and GC rules only if `pauses` is not
// NULL.
const char *first_budget(Query *query, bool with_growth, const Pauses *pauses, Arena *arena);
