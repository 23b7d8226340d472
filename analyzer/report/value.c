#include "analyzer/report/value.h"

#include <stdio.h>
#include <stdlib.h>

static uint64_t magnitude(int64_t number) {
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

static const char *keep(ShortText *room, ShortText text) {
    *room = text;
    return room->text;
}

static const char *with_sign(ShortText *room, double sign, const char *plus, ShortText size,
                             const char *unit) {
    snprintf(room->text, sizeof room->text, "%s%.27s%s",
             sign < 0   ? "-"
             : sign > 0 ? plus
                        : "",
             size.text, unit);
    return room->text;
}

// A table may hold millions of numbers, and printf would be most of its cost.
static const char *decimal(ShortText *room, bool negative, uint64_t number) {
    char *first = room->text + sizeof room->text - 1;
    *first = '\0';
    do *--first = (char)('0' + number % 10);
    while (number /= 10);
    if (negative) *--first = '-';
    return first;
}

static const char *shortest_exact(ShortText *room, double number) {
    snprintf(room->text, sizeof room->text, "%.15g", number);
    if (strtod(room->text, NULL) != number) snprintf(room->text, sizeof room->text, "%.17g", number);
    return room->text;
}

const char *value_for_people(DocValue value, ShortText *room) {
    DocPayload as = value.as;
    switch (value.type) {
    case DOC_NULL: return value_is_blank(value) ? "" : "-";
    case DOC_COUNT: return keep(room, text_count(as.natural));
    case DOC_COUNT_DELTA: return with_sign(room, as.integer, "+", text_count(magnitude(as.integer)), "");
    case DOC_BYTES: return keep(room, text_bytes(as.natural));
    case DOC_BYTES_DELTA: return with_sign(room, as.integer, "+", text_bytes(magnitude(as.integer)), "");
    case DOC_SECONDS: return with_sign(room, as.real, "", text_duration(fabs(as.real)), "");
    case DOC_FRACTION: return keep(room, text_percent(as.real));
    case DOC_RATE:
        return with_sign(room, as.real, "",
                         text_bytes(value_from_double(DOC_BYTES, fabs(as.real)).as.natural), "/s");
    case DOC_BOOLEAN: return as.natural ? "yes" : "no";
    default: return value_for_scripts(value, room);
    }
}

const char *value_for_scripts(DocValue value, ShortText *room) {
    switch (value.type) {
    case DOC_NULL: return "";
    case DOC_TEXT:
    case DOC_NAME: return value.as.text;
    case DOC_COUNT:
    case DOC_BYTES: return decimal(room, false, value.as.natural);
    case DOC_COUNT_DELTA:
    case DOC_INTEGER:
    case DOC_BYTES_DELTA: return decimal(room, value.as.integer < 0, magnitude(value.as.integer));
    case DOC_ADDRESS: return keep(room, text_address(value.as.natural));
    case DOC_BOOLEAN: return value.as.natural ? "true" : "false";
    default: return shortest_exact(room, value.as.real);
    }
}

static bool is_natural(DocType type) {
    return type == DOC_COUNT || type == DOC_BYTES || type == DOC_ADDRESS || type == DOC_BOOLEAN;
}

static bool is_integer(DocType type) {
    return type == DOC_COUNT_DELTA || type == DOC_INTEGER || type == DOC_BYTES_DELTA;
}

DocValue value_from_double(DocType type, double number) {
    double whole = round(fmax(fmin(number, 0x1p62), -0x1p62));
    if (is_natural(type)) return (DocValue){type, {.natural = (uint64_t)fmax(whole, 0)}};
    if (is_integer(type)) return (DocValue){type, {.integer = (int64_t)whole}};
    return (DocValue){type, {.real = number}};
}

double value_to_double(DocValue value) {
    if (value.type == DOC_NULL || value_is_text(value)) return 0;
    if (is_natural(value.type)) return (double)value.as.natural;
    return is_integer(value.type) ? (double)value.as.integer : value.as.real;
}
