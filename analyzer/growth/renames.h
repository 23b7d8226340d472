// The application's fields that have another name than in the baseline.
#pragma once

#include "analyzer/growth/growth.h"

typedef struct {
    const char *before, *after;
} Rename;

// Release the items with free().
typedef ARRAY(Rename) Renames;

// A field that is gone was renamed if `diff` pairs its holding with that of a new field. One with no holding
// was if it is the only one that its class has lost, and the class has exactly one new field of some size.
Renames renames_find(Query *later, const Baseline *earlier, const Growth *growth, Arena *arena);
