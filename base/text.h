// Numbers as people read them, and small questions about text.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Returned by value, so `text_bytes(n).text` lasts to the end of the statement that holds it.
typedef struct {
    char text[32];
} ShortText;

// "38.1 MB". The units are the JVM's own powers of 1,024, so a full -Xmx48m heap reads "48.0 MB".
ShortText text_bytes(uint64_t bytes);
// "412,000"
ShortText text_count(uint64_t count);
// "81%", "0.4%": `fraction` is 1 for the whole.
ShortText text_percent(double fraction);
// "12.3 ms", "4.20 s", "3 min 5 s", "2 h 10 min"
ShortText text_duration(double seconds);
// "0x7ff00010"
ShortText text_address(uint64_t address);

bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
// What follows the last slash, or all of a path without one.
const char *text_file_name(const char *path);
// Whether `word` is one of the space-separated `words`.
bool text_has_word(const char *words, const char *word);
// `*` in the pattern matches anything, and a dot also the dollar sign before a nested class.
bool text_matches(const char *pattern, const char *text);
