// A GC summary as a part of a report.
#pragma once

#include "analyzer/gclog/summary.h"
#include "analyzer/report/document.h"

// Adds the figures, the charts, the findings and what could not be read: what `analyze` shows of a log.
void view_gc(DocNode *section, const GcSummary *summary, bool has_dump);

// Adds only what could not be read.
void view_gc_notes(DocNode *section, const GcReadNotes *notes);

// Adds the advice on sizes, and the tables of pauses and spaces, of at most `top` rows each.
void view_gc_tables(DocNode *section, const GcSummary *summary, uint64_t top);
// Beside a verdict, which has weighed the floor already: the titles of the graver findings, and what was not
// read.
void view_gc_briefly(DocNode *section, const GcSummary *summary);
