// Gathers the findings of a dump, and keeps them in its index.
#pragma once

#include "analyzer/diagnose/findings.h"
#include "analyzer/index/index.h"

// Opens a dump as index_open() does, and has a new index completed with its findings.
Heap *gather_open_heap(const char *path, IndexOptions options, Error *error);
// The index's own, if they are of today's version and knowledge. Otherwise they are gathered again, as far as
// the index allows.
Findings gather_findings(Query *query);
// One more suspect, for a holding that was too small to be one.
Suspect gather_suspect_at(Query *query, Findings *findings, uint32_t holding);
