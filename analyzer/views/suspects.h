// Suspects as a part of a report.
#pragma once

#include "analyzer/diagnose/suspects.h"
#include "analyzer/views/heap.h"

// In the order of the findings. The small ones are left out unless `options.top` asks for all.
void view_suspects(DocNode *parent, Heap *heap, const Findings *findings, ViewOptions options);
