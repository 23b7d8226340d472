// Text from a dump is made by strangers. These functions keep it text, wherever it is shown.
#pragma once

#include "base/arena.h"
#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef ARRAY(char) TextBuffer;

// Whether the text is printable ASCII, which nearly all of it is.
bool escape_is_plain(const char *text);

// A copy with U+FFFD for each byte that is not UTF-8.
const char *escape_repair_utf8(Arena *arena, const char *text);

// Spells control characters and direction overrides as in Java source (\n, \u001b), and stray bytes as
// U+FFFD. The result is `text` itself, or lies in `buffer` until its next use.
const char *escape_controls(TextBuffer *buffer, const char *text);

// Writes text that is safe in HTML and XML, between tags or in a quoted attribute.
void escape_markup(FILE *stream, const char *text, size_t length);

// The length of the package that `name` starts with, up to and including its last dot; 0 if there is none.
size_t escape_package_length(const char *name);

// The bytes of the character at `text`, and the terminal columns that it takes.
size_t escape_next_character(const char *text, size_t *columns);

// A piece of prose. `code` pieces stood between backquotes.
typedef struct {
    const char *text;
    size_t length;
    bool code;
} ProseSpan;

// Takes the next piece off the front of `*prose`; false at its end.
bool escape_next_span(const char **prose, ProseSpan *span);
