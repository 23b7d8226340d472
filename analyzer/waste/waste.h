// Bytes that could be saved, each charged to the field that owns it. docs/waste.md defines the kinds.
//
// No byte is in two savings: each object is examined as one thing only, and a string's or a collection's own
// array goes with it.
#pragma once

#include "analyzer/heap/query.h"
#include "analyzer/waste/findings.h"

// Reads the dump, which must be available. Release the findings' items with free().
Waste waste_find(Query *query);
