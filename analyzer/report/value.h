// A value in a report. Scripts get its exact number, and people the form that its type shows below.
// A real number that is not finite is null.
#pragma once

#include "base/text.h"

#include <math.h>

typedef enum {
    DOC_NULL,
    DOC_TEXT,        // Free text; NULL is null.
    DOC_NAME,        // Code: a class, field or frame. A narrow terminal abbreviates its packages.
    DOC_COUNT,       // 412,000
    DOC_COUNT_DELTA, // +412,000
    DOC_INTEGER,     // -412000
    DOC_BYTES,       // 38.1 MB
    DOC_BYTES_DELTA, // +38.1 MB
    DOC_ADDRESS,     // "0x7ff00010" in every format; 0 is null.
    DOC_SECONDS,     // 12.3 ms
    DOC_FRACTION,    // 81%, where 1 is the whole.
    DOC_RATE,        // 38.1 MB/s, from bytes a second.
    DOC_REAL,        // 0.75
    DOC_BOOLEAN,     // yes
} DocType;

typedef union {
    const char *text;
    uint64_t natural;
    int64_t integer;
    double real;
} DocPayload;

typedef struct {
    DocType type;
    DocPayload as;
} DocValue;

static inline DocValue doc_null(void) {
    return (DocValue){.type = DOC_NULL};
}

// A null that people see as an empty cell rather than a dash. A column of these is left out.
static inline DocValue doc_blank(void) {
    return (DocValue){DOC_NULL, {.natural = 1}};
}

static inline DocValue doc_text(const char *text) {
    return (DocValue){text ? DOC_TEXT : DOC_NULL, {.text = text}};
}

static inline DocValue doc_name(const char *text) {
    return (DocValue){text ? DOC_NAME : DOC_NULL, {.text = text}};
}

static inline DocValue doc_count(uint64_t number) {
    return (DocValue){DOC_COUNT, {.natural = number}};
}

static inline DocValue doc_count_delta(int64_t number) {
    return (DocValue){DOC_COUNT_DELTA, {.integer = number}};
}

static inline DocValue doc_integer(int64_t number) {
    return (DocValue){DOC_INTEGER, {.integer = number}};
}

static inline DocValue doc_bytes(uint64_t number) {
    return (DocValue){DOC_BYTES, {.natural = number}};
}

// A negative number stands for an unknown one.
static inline DocValue doc_known_bytes(int64_t number) {
    return number < 0 ? doc_null() : doc_bytes((uint64_t)number);
}

static inline DocValue doc_bytes_delta(int64_t number) {
    return (DocValue){DOC_BYTES_DELTA, {.integer = number}};
}

static inline DocValue doc_address(uint64_t address) {
    return (DocValue){address ? DOC_ADDRESS : DOC_NULL, {.natural = address}};
}

static inline DocValue doc_seconds(double number) {
    return (DocValue){isfinite(number) ? DOC_SECONDS : DOC_NULL, {.real = number}};
}

static inline DocValue doc_fraction(double number) {
    return (DocValue){isfinite(number) ? DOC_FRACTION : DOC_NULL, {.real = number}};
}

static inline DocValue doc_rate(double number) {
    return (DocValue){isfinite(number) ? DOC_RATE : DOC_NULL, {.real = number}};
}

static inline DocValue doc_real(double number) {
    return (DocValue){isfinite(number) ? DOC_REAL : DOC_NULL, {.real = number}};
}

static inline DocValue doc_boolean(bool truth) {
    return (DocValue){DOC_BOOLEAN, {.natural = truth}};
}

static inline bool value_is_text(DocValue value) {
    return value.type == DOC_TEXT || value.type == DOC_NAME;
}

static inline bool value_is_blank(DocValue value) {
    return value.type == DOC_NULL && value.as.natural == doc_blank().as.natural;
}

// Numbers are aligned to the right and sorted by size.
static inline bool value_is_number(DocValue value) {
    return value.type != DOC_NULL && value.type != DOC_BOOLEAN && !value_is_text(value);
}

// Both return the value's own text, or else text in `room`. Neither escapes anything.
const char *value_for_people(DocValue value, ShortText *room);
// Null is "".
const char *value_for_scripts(DocValue value, ShortText *room);

// The nearest value of a numeric type, and the way back.
DocValue value_from_double(DocType type, double number);
double value_to_double(DocValue value);
