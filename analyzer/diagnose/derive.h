// Derives a suspect's facts, each by its function in facts_*.c.
#pragma once

#include "analyzer/diagnose/facts.h"

Facts facts_derive(const Subject *subject);
// Only those of the GC log and the series, for a suspect that is a whole area and has no observations.
Facts facts_derive_over_time(const Subject *subject);
