// The advice on heap size, container limit and collector, as a part of a report.
#pragma once

#include "analyzer/gclog/summary.h"
#include "analyzer/report/document.h"

void view_gc_sizing(DocNode *parent, const GcSummary *summary);
