#include "analyzer/evidence/fields.h"

#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <time.h>

static const uint64_t LARGEST = 1ULL << 50;

static void skip_blanks(GcText *text) {
    while (gc_peek(*text) == ' ' || gc_peek(*text) == '\t') text->at++;
}

GcText field_trim(GcText text) {
    skip_blanks(&text);
    while (text.end > text.at && isspace((unsigned char)text.end[-1])) text.end--;
    return text;
}

GcText field_word(GcText *text) {
    skip_blanks(text);
    GcText word = {text->at, text->at};
    while (word.end < text->end && *word.end != ' ' && *word.end != '\t') word.end++;
    text->at = word.end;
    return word;
}

bool field_count(GcText *text, uint64_t *count) {
    GcText rest = *text;
    int64_t number, group;
    skip_blanks(&rest);
    if (!gc_scan_integer(&rest, &number)) return false;
    for (GcText more = rest; (uint64_t)number < LARGEST && gc_scan(&more, ",") &&
                             gc_scan_integer(&more, &group) && more.at - rest.at == 4;
         rest = more)
        number = number * 1000 + group;
    if ((uint64_t)number >= LARGEST) return false;
    *count = (uint64_t)number;
    *text = rest;
    return true;
}

bool field_size(GcText *text, uint64_t *bytes) {
    static const char UNITS[] = "KMGT";
    GcText rest = *text;
    uint64_t whole;
    if (!field_count(&rest, &whole)) return false;
    double size = (double)whole;
    double place = gc_scan(&rest, ".");
    while (place > 0 && gc_is_digit(gc_peek(rest))) size += (place /= 10) * (*rest.at++ - '0');
    GcText unit = rest;
    skip_blanks(&unit);
    const char *found = gc_peek(unit) ? strchr(UNITS, toupper((unsigned char)*unit.at++)) : NULL;
    if (toupper((unsigned char)gc_peek(unit)) == 'B') unit.at++;
    if (found && !isalpha((unsigned char)gc_peek(unit))) {
        size = ldexp(size, 10 * (int)(found - UNITS + 1));
        rest = unit;
    } else {
        gc_scan(&rest, "B");
    }
    if (size >= (double)LARGEST) return false;
    *bytes = (uint64_t)size;
    *text = rest;
    return true;
}

bool field_size_after(GcText line, const char *label, uint64_t *bytes) {
    return gc_scan_past(&line, label) && field_size(&line, bytes);
}

bool field_hex(GcText *text, uint64_t *value) {
    enum { MOST_DIGITS = 16 };
    const char *at = text->at;
    uint64_t sum = 0;
    for (; at < text->end && isxdigit((unsigned char)*at); at++)
        sum = sum << 4 | (uint64_t)(gc_is_digit(*at) ? *at - '0' : (*at | 0x20) - 'a' + 10);
    if (at == text->at || at - text->at > MOST_DIGITS) return false;
    text->at = at;
    *value = sum;
    return true;
}

enum { LONGEST_DATE = 48 };

static bool scan_iso_date(GcText *text, char *copy, double *date, DateKind *kind) {
    enum { DAY_LENGTH = sizeof "2026-03-16" - 1 };
    size_t length = strlen(copy);
    if (length <= DAY_LENGTH || copy[4] != '-') return false;
    if (copy[DAY_LENGTH] == ' ') copy[DAY_LENGTH] = 'T';
    GcText rest = {copy, copy + length};
    if (!gc_scan_date(&rest, date)) return false;
    bool has_zone =
        gc_scan(&rest, " UTC") || strcspn(copy + DAY_LENGTH, "Z+-") + DAY_LENGTH < (size_t)(rest.at - copy);
    *kind = has_zone ? DATE_STATED : DATE_LOCAL;
    text->at += rest.at - copy;
    return true;
}

bool field_date(GcText *text, double *date, DateKind *kind) {
    static const char *const FORMS[] = {
        "%a %b %d %I:%M:%S %p %Z %Y", "%a %b %d %T %Y",    "%a %b %d %T %Z %Y", "%a %d %b %Y %I:%M:%S %p %Z",
        "%a %d %b %Y %T %Z",          "%a %d %b %T %Z %Y", "%a, %d %b %Y %T %Z"};
    GcText rest = *text;
    skip_blanks(&rest);
    if (gc_text_length(rest) < sizeof "2026-03-16 16:44" ||
        !(rest.at[4] == '-' || rest.at[3] == ' ' || rest.at[3] == ','))
        return false;
    char copy[LONGEST_DATE + 1] = "";
    memcpy(copy, rest.at, MIN(gc_text_length(rest), (size_t)LONGEST_DATE));
    if (scan_iso_date(&rest, copy, date, kind)) {
        *text = rest;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(FORMS) && isupper((unsigned char)*copy); i++) {
        struct tm parts = {0};
        const char *end = strptime(copy, FORMS[i], &parts);
        if (!end || parts.tm_year < 70) continue;
        char iso[sizeof "2026-03-16T16:44:04"];
        size_t length = strftime(iso, sizeof iso, "%Y-%m-%dT%H:%M:%S", &parts);
        if (!gc_scan_date(&(GcText){iso, iso + length}, date)) continue;
        *kind = strstr(copy, " UTC") || strstr(copy, " GMT") ? DATE_STATED : DATE_LOCAL;
        text->at = rest.at + (end - copy);
        return true;
    }
    return false;
}

bool field_date_in_name(const char *path, double *date, DateKind *kind) {
    enum { DATE_DIGITS = 14, EPOCH_DIGITS = 10 };
    const char *name = text_file_name(path);
    for (const char *at = name; *at; at++) {
        if (at > name && gc_is_digit(at[-1])) continue;
        if (*at == '1' && at[1] >= '5' && strspn(at, "0123456789") == EPOCH_DIGITS) {
            *date = strtod(at, NULL);
            *kind = DATE_STATED;
            return isfinite(*date);
        }
        char digits[DATE_DIGITS + 1] = "", iso[LONGEST_DATE];
        size_t count = 0;
        for (const char *c = at;
             count < DATE_DIGITS && *c && (gc_is_digit(*c) || (count % 2 == 0 && gc_is_digit(c[1]))); c++)
            if (gc_is_digit(*c)) digits[count++] = *c;
        if (count < DATE_DIGITS || strncmp(at, "20", 2) != 0) continue;
        int length = snprintf(iso, sizeof iso, "%.4s-%.2s-%.2sT%.2s:%.2s:%.2s", digits, digits + 4,
                              digits + 6, digits + 8, digits + 10, digits + 12);
        *kind = DATE_LOCAL;
        if (gc_scan_date(&(GcText){iso, iso + length}, date)) return true;
    }
    return false;
}

const char *field_version(GcText text, Arena *arena) {
    enum { LONGEST = 24 };
    const char *start = text.at;
    while (text.at - start < LONGEST &&
           (gc_is_digit(gc_peek(text)) || gc_peek(text) == '.' || gc_peek(text) == '_'))
        text.at++;
    return text.at > start && gc_is_digit(*start) ? arena_text_of(arena, start, (size_t)(text.at - start))
                                                  : NULL;
}
