// Help, as documents built from the tables of commands and options.
#pragma once

#include "base/arena.h"
#include "cli/commands.h"

extern const char HELP_TAGLINE[];
extern const char HELP_EXIT_STATUS[];

void help_overview(DocNode *document);
void help_command(DocNode *document, const Command *command);

// "heapsift paths DUMP [ADDRESS] [OPTIONS]"
const char *help_usage(Arena *arena, const Command *command);
// "-o, --output FILE"
const char *help_option_usage(Arena *arena, const Option *option);
