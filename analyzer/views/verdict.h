// The verdict with its evidence and advice, and all the memory that the dump accounts for.
#pragma once

#include "analyzer/diagnose/diagnosis.h"
#include "analyzer/report/document.h"

extern const char *const VERDICT_TITLES[VERDICT_KIND_COUNT];
extern const DocTone VERDICT_TONES[VERDICT_KIND_COUNT];

// Returns its section.
DocNode *view_verdict(DocNode *parent, const Diagnosis *diagnosis);
// All that follows the headline. The owner and the facts may be NULL.
void view_verdict_body(DocNode *section, const Verdict *verdict, const char *owner, const Facts *facts);
// Under the key `memory`. If `is_brief`, people see it only where much lies outside the heap.
void view_memory(DocNode *parent, const Diagnosis *diagnosis, bool is_brief);
void view_memory_areas(DocNode *parent, const MemoryAreas *areas, bool is_shown);
