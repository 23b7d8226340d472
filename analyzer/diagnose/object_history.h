// Where each suspect's objects were allocated and how they have been used, for dumps that have a history.
#pragma once

#include "analyzer/diagnose/findings.h"

// Sets the suspects' sites, and their observations of use.
void object_history_read(Query *query, const HoldingMap *map, Findings *findings);

// `number` counts from 1.
void object_history_save_sites(const Suspect *suspect, uint32_t number, Store *store);
void object_history_load_sites(Suspect *suspect, uint32_t number, const Heap *heap);
