// A progress bar on standard error, for any layer and any thread. It is drawn only after progress_enable,
// only on a terminal, and only once the work has lasted long enough for a person to wonder.
#pragma once

#include <stdint.h>

void progress_enable(void);

// Starts the next step. `label` must outlive it. A `total` of 0 is work of unknown length.
void progress_begin(const char *label, uint64_t total);

// One atomic addition: call it for each chunk of work, not for each object.
void progress_advance(uint64_t amount);

// Erases the bar. Call it before anything else is written to the terminal.
void progress_end(void);
