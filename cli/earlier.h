// Loads what growth is measured from.
#pragma once

#include "analyzer/growth/baseline.h"
#include "cli/options.h"

// `path` names a dump, an index or a baseline file. --index and --dump are about the later dump, and do not
// apply here. Only budgets need `with_owners`. Returns NULL on failure; release it with baseline_destroy(),
// and ask baseline_check_model() before comparing.
Baseline *earlier_load(const char *path, const Options *options, bool with_owners, Error *error);
