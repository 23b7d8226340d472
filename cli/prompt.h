// The prompt of `heapsift sql`, with line editing and a history that lasts between runs.
#pragma once

#include "cli/results.h"

// Runs statements from the terminal until the user leaves. A mistake in one is shown and ends nothing.
bool prompt_run(Results *results, Query *query, Error *error);
