// What the terminal behind a descriptor can show.
#pragma once

#include <stdbool.h>

// Its columns (COLUMNS overrides them), or 0 if the descriptor is no terminal.
unsigned terminal_width(int descriptor);
bool terminal_has_escapes(int descriptor);
// Honours NO_COLOR.
bool terminal_has_colour(int descriptor);
