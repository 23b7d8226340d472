// The parts of a diagnosis's report that `analyze` and `run` share.
#pragma once

#include "analyzer/diagnose/diagnosis.h"
#include "cli/options.h"

// The suspects, a page's timeline and dominator tree, and the stack that failed.
void diagnosis_report_suspects(DocNode *document, Query *query, const Diagnosis *diagnosis,
                               const Options *options);
// The heap's totals, and the memory outside it.
void diagnosis_report_memory(DocNode *document, const Heap *heap, const Diagnosis *diagnosis,
                             const Options *options);
// What ends the report: a page's long tables, and the log, which may be NULL.
void diagnosis_report_background(DocNode *document, Query *query, const GcSummary *log,
                                 const Options *options);
void diagnosis_report_log(DocNode *document, const GcSummary *log, bool has_dump, const Options *options);
