// The parts of a diagnosis's report that `analyze` and `run` share.
#pragma once

#include "analyzer/diagnose/diagnosis.h"
#include "cli/options.h"

// Whether people are to see only what bears on the verdict: in text and Markdown, unless `--top` is given.
bool diagnosis_report_is_brief(const Options *options);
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
