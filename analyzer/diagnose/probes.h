// Runs all probes on a suspect.
#pragma once

#include "analyzer/diagnose/timeline.h"

// The timeline notes it if the suspect is one of the findings' and contradicts the clock.
void probes_examine(Query *query, Findings *findings, Suspect *suspect, Timeline *timeline);

// Whether probes read an application's flag, or its int beside an array, that has this name. Redaction keeps
// those.
bool probes_read_state(const Knowledge *knowledge, const char *field);
bool probes_read_size(const Knowledge *knowledge, const char *field);
