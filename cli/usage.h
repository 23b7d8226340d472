// Whether a command line makes sense for its command, judged before any work is done.
#pragma once

#include "cli/commands.h"

// Fills in the options that were not given.
void usage_apply_defaults(const Command *command, Options *options);
// Refuses options and arguments that the command does not take, and an output that is also an input.
bool usage_check(const Command *command, const Options *options, Error *error);
