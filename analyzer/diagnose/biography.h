// Where each suspect's objects were allocated and how they have been used, for dumps that have a history.
#pragma once

#include "analyzer/diagnose/suspects.h"

// Sets the suspects' sites, and their facts of use. `holding_of` has each object's holding.
void biographies_write(Heap *heap, const Holdings *holdings, const uint32_t *holding_of, Findings *findings);

// `number` counts from 1.
void biography_save_sites(const Suspect *suspect, uint32_t number, Store *store);
void biography_load_sites(Suspect *suspect, uint32_t number, Heap *heap);

// "81% of it has gone unused for 4 collections or more, and on average for 21 of the 40 so far."
const char *biography_idle_text(const Suspect *suspect, const Facts *of_dump, Arena *arena);
