// Copies allocation sites from a dump's trace fields into a new index. It is a pass of its own, so that the
// usual dump, whose objects have no traces, pays nothing for it.
#pragma once

#include "analyzer/heap/query.h"

bool sites_record(Query *query, Error *error);
