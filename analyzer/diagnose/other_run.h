// A service that died has usually been restarted, so the GC log beside its dump may be the next run's.
#pragma once

#include "analyzer/diagnose/suspects.h"
#include "analyzer/gclog/summary.h"

// What shows that the log is not of the run that wrote the dump, or NULL. It lives in the findings' arena.
const char *other_run_sign(Heap *heap, Findings *findings, const GcSummary *log);
