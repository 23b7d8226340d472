// Java's encodings of text and of class names, turned into UTF-8 and into the spelling of source code.
#pragma once

#include "base/arena.h"

#include <stdint.h>

// From UTF-16. A NUL or a lone surrogate becomes U+FFFD, so the result is a valid C string of valid UTF-8.
char *hprof_decode_units(Arena *arena, const uint16_t *units, size_t count);
// From modified UTF-8, the encoding of symbols, or from plain UTF-8.
char *hprof_decode_text(Arena *arena, const uint8_t *bytes, size_t length);
// "java/lang/String" gives "java.lang.String", and "[[I" gives "int[][]".
char *hprof_source_name(Arena *arena, const char *name);
