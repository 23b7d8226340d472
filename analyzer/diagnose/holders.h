// The other references that keep a suspect alive. Cutting its own chain frees nothing while one of them
// stays.
#pragma once

#include "analyzer/diagnose/findings.h"

// For the suspects that matter, by a short search of ownership/holder_search.h.
void holders_find(Query *query, Findings *findings);

// `number` counts from 1.
void holders_save(const Suspect *suspect, uint32_t number, Store *store);
void holders_load(Suspect *suspect, uint32_t number, const Heap *heap);
