// A baseline's own file.
#pragma once

#include "analyzer/growth/baseline.h"
#include "analyzer/report/document.h"

// Rendered as JSON, this is what baseline_read() reads.
void view_baseline(DocNode *root, const Baseline *baseline);
