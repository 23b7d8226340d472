// The verdict, which opens a report.
#pragma once

#include "analyzer/diagnose/verdict.h"
#include "analyzer/report/document.h"

void view_verdict(DocNode *parent, const Verdict *verdict, const Findings *findings);
