// What a GC summary tells of pauses, as a part of a report.
#pragma once

#include "analyzer/gclog/summary.h"
#include "analyzer/report/document.h"

// Adds their distribution, the tables by kind and cause, the longest ones with their phases, and CPU times.
// No table has more than `top` rows.
void view_gc_pauses(DocNode *section, const GcSummary *summary, uint64_t top);
