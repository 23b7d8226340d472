// The verdict with its evidence and advice, and all the memory that the dump accounts for.
#pragma once

#include "analyzer/diagnose/diagnosis.h"
#include "analyzer/report/document.h"

void view_verdict(DocNode *parent, const Diagnosis *diagnosis);
// Under the key `memory`. If `is_brief`, people see it only where much lies outside the heap.
void view_memory(DocNode *parent, const Diagnosis *diagnosis, bool is_brief);
