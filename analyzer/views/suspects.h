// The suspects, each with its chain and what it is made of.
#pragma once

#include "analyzer/diagnose/diagnosis.h"
#include "analyzer/views/heap.h"

// Small ones are left out unless `top` is unlimited. If `is_brief`, people see less of all but the first, and
// no step of a chain twice.
void view_suspects(DocNode *parent, Query *query, const Diagnosis *diagnosis, ViewOptions options,
                   bool is_brief);
// The `sites` of a suspect, with or without a dump, as a flight recording sampled them.
void view_sampled_sites(DocNode *item, const SampledSites *sites);
// A chart of how the heap filled, by owner, if the order of addresses tells.
void view_timeline(DocNode *parent, const Diagnosis *diagnosis);
