// The wording that help, error messages and the man page share.
#pragma once

#include "base/arena.h"
#include "cli/commands.h"

extern const char HELP_TAGLINE[];
extern const char HELP_EXIT_STATUS[];

// "heapsift paths DUMP [ADDRESS] [OPTIONS]"
const char *help_usage(Arena *arena, const Command *command);
// "-o, --output FILE"
const char *help_option_usage(Arena *arena, const Option *option);
