// The parts of a report that only `run` has: how the program ran, and the experiments.
#pragma once

#include "analyzer/report/document.h"
#include "analyzer/run/collectors.h"
#include "analyzer/run/min_heap.h"

// `is_kept` says that the dump and the log outlast the command.
void view_run(DocNode *parent, const Lab *lab, const Run *run, bool is_kept);
// These return their table.
DocNode *view_min_heap(DocNode *parent, const MinHeap *search);
DocNode *view_collectors(DocNode *parent, const CollectorRuns *runs);
