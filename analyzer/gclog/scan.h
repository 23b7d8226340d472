// A cursor over the text of a log, and the small grammars that dialects share.
//
// A gc_scan_ function that returns true has moved the cursor past what it read; one that returns false has
// changed nothing. Numbers may have a decimal point or a decimal comma, and never group their digits.
#pragma once

#include "analyzer/gclog/event.h"

#include <string.h>

typedef struct {
    const char *at, *end;
} GcText;

// Larger values are damage, and refusing them keeps every sum in range.
#define GC_LARGEST_SIZE 1e16
#define GC_LARGEST_TIME 1e11

// The start of a table row's text, with its length known beforehand.
typedef struct {
    const char *text;
    size_t length;
} GcWord;

#define GC_WORD(literal)                                                                                     \
    { (literal), sizeof(literal) - 1 }

static inline size_t gc_text_length(GcText text) {
    return (size_t)(text.end - text.at);
}

// The next character, or NUL at the end.
static inline char gc_peek(GcText text) {
    return text.at < text.end ? *text.at : '\0';
}

static inline bool gc_is_digit(char c) {
    return (unsigned)(c - '0') < 10;
}

// What an export puts around a message: a quote or separator of CSV and JSON, a tag, or a colour code.
static inline bool gc_ends_field(char c) {
    return c && strchr("\",;\t\\<\x1b", c);
}

static inline bool gc_is_at_message_end(GcText text) {
    return text.at == text.end || gc_ends_field(*text.at);
}

static inline bool gc_scan_word(GcText *text, GcWord word) {
    if (gc_text_length(*text) < word.length || *text->at != *word.text ||
        text->at[word.length - 1] != word.text[word.length - 1] ||
        memcmp(text->at, word.text, word.length) != 0)
        return false;
    text->at += word.length;
    return true;
}

static inline bool gc_scan(GcText *text, const char *literal) {
    return gc_scan_word(text, (GcWord){literal, strlen(literal)});
}

static inline void gc_skip_spaces(GcText *text) {
    while (gc_peek(*text) == ' ') text->at++;
}

// Moves past the next occurrence of `literal`.
bool gc_scan_past(GcText *text, const char *literal);

static inline bool gc_scan_integer(GcText *text, int64_t *value) {
    enum { MOST_DIGITS = 18 };
    const char *at = text->at;
    uint64_t sum = 0;
    while (at < text->end && gc_is_digit(*at)) sum = sum * 10 + (uint64_t)(*at++ - '0');
    if (at == text->at || at - text->at > MOST_DIGITS) return false;
    text->at = at;
    *value = (int64_t)sum;
    return true;
}

bool gc_scan_decimal(GcText *text, double *value);
// "1024K", "0,0B", "29.9G"
bool gc_scan_size(GcText *text, int64_t *bytes);
// "24M->4M(256M)", "33280K(38400K)->5104K(38400K)", "30M(23%)->36M(28%)", "16.0M->18.0M"
bool gc_scan_change(GcText *text, GcSpace *space);
// "12.3ms", "12.3 ms", "0.076s"
bool gc_scan_duration(GcText *text, double *seconds);
// "2026-03-16T16:44:04.148+0100". One without a zone is taken as UTC.
bool gc_scan_date(GcText *text, double *seconds);
// Also gives the zone, in seconds east of UTC.
bool gc_scan_zoned_date(GcText *text, double *seconds, int64_t *east);
// "(System.gc())": `inside` is what the outer parentheses hold.
bool gc_scan_parentheses(GcText *text, GcText *inside);
// "user=0.02 sys=0.00, real=0.01" and "User=0.02s Sys=0.00s Real=0.01s", from the first number on.
bool gc_scan_cpu_times(GcText *text, GcEvent *event);
