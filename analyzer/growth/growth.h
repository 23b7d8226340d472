// What grew between a baseline and a later dump, by owner and by class.
//
// Growth is reported at accumulation points: at the map that has more entries, not at each field of its
// values; but at the values' field if there are as many values as before and each has grown. No byte is in
// two rows.
#pragma once

#include "analyzer/growth/changes.h"
#include "analyzer/ownership/chain.h"

Growth growth_measure(Query *later, const Baseline *earlier);
void growth_destroy(Growth *growth);
// From a GC root through the row's owner.
Chain growth_chain(Query *later, const OwnerGrowth *row, bool show_values, Arena *arena);
