// The verdict on a heap with all that it rests on, and the parts of its report that `analyze` and `run`
// share.
#pragma once

#include "analyzer/diagnose/verdict.h"
#include "cli/options.h"

typedef struct {
    Growth growth; // empty without a baseline
    Findings findings;
    Verdict verdict;
} Diagnosis;

// `earlier` may be NULL. The testimony's growth is measured here.
Diagnosis diagnosis_make(Heap *heap, const Baseline *earlier, Testimony testimony);
void diagnosis_destroy(Diagnosis *diagnosis);

// The suspects, a page's dominator tree, and the stack that failed.
void diagnosis_show_suspects(DocNode *document, Heap *heap, const Diagnosis *diagnosis,
                             const Options *options);
// What ends the report: a page's long tables, and the log, which may be NULL.
void diagnosis_show_background(DocNode *document, Heap *heap, const GcSummary *log, const Options *options);
