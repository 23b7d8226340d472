// The man page and the shells' completions, written at build time from the tables of commands and options.
#pragma once

#include "cli/help.h"

void manual_man_page(FILE *stream, Arena *arena);
void manual_bash(FILE *stream, Arena *arena);
void manual_zsh(FILE *stream, Arena *arena);
void manual_fish(FILE *stream, Arena *arena);

// A copy of `text` with `replacement` for each `character`.
const char *manual_replace(Arena *arena, const char *text, char character, const char *replacement);
