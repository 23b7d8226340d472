// What `watch` and `capture` share: the process that is named, and the talk on standard error.
#pragma once

#include "analyzer/live/capture.h"
#include "cli/options.h"

// `folder` and `is_stopped` may be NULL. Close the capture only if this succeeds.
bool live_open(Capture *capture, const Options *options, const char *folder,
               const volatile sig_atomic_t *is_stopped, Error *error);
// Writes a line on standard error.
void live_tell(const char *sentence);
// Shows lines at the bottom of the terminal, in place of those before. Off a terminal it does nothing.
void live_show(const char *const *lines, size_t count);
// The JVM, and the pauses that it was caused.
void live_report(DocNode *parent, const Capture *capture);
