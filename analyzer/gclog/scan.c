#include "analyzer/gclog/scan.h"

#include "base/memory.h"

#include <limits.h>

enum { MOST_DECIMALS = 9, LONGEST_ASIDE = 80 };

bool gc_scan_past(GcText *text, const char *literal) {
    size_t length = strlen(literal);
    // Lines are short, and for them memmem's preparation costs more than the search.
    for (const char *at = text->at; (at = memchr(at, *literal, (size_t)(text->end - at))); at++) {
        if (!gc_scan_word(&(GcText){at, text->end}, (GcWord){literal, length})) continue;
        text->at = at + length;
        return true;
    }
    return false;
}

// Reads the decimals that may follow a whole number.
static inline double scan_fraction(GcText *text, int64_t whole) {
    static const double POWERS[MOST_DECIMALS + 1] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    const char *at = text->at;
    if (text->end - at < 2 || (*at != '.' && *at != ',') || !gc_is_digit(at[1])) return (double)whole;
    int64_t fraction = 0;
    int decimals = 0;
    for (at++; at < text->end && gc_is_digit(*at); at++) {
        if (decimals == MOST_DECIMALS) continue;
        fraction = fraction * 10 + (*at - '0');
        decimals++;
    }
    text->at = at;
    // One division of two exact integers gives the nearest double.
    return ((double)whole * POWERS[decimals] + (double)fraction) / POWERS[decimals];
}

// This and gc_scan_size() are inlined below, so that the cursor stays in registers.
inline bool gc_scan_decimal(GcText *text, double *value) {
    int64_t whole;
    if (!gc_scan_integer(text, &whole)) return false;
    *value = scan_fraction(text, whole);
    return true;
}

inline bool gc_scan_size(GcText *text, int64_t *bytes) {
    static const double UNITS[UCHAR_MAX + 1] = {
        ['B'] = 1, ['K'] = 0x1p10, ['M'] = 0x1p20, ['G'] = 0x1p30, ['T'] = 0x1p40};
    GcText rest = *text;
    double value;
    if (!gc_scan_decimal(&rest, &value)) return false;
    double unit = UNITS[(unsigned char)gc_peek(rest)];
    if (unit == 0 || value * unit > GC_LARGEST_SIZE) return false;
    *bytes = (int64_t)(value * unit);
    text->at = rest.at + 1;
    return true;
}

// Reads the "(256M)" or "(23%)" that may follow a size.
static inline int64_t scan_capacity(GcText *text, int64_t used) {
    GcText rest = *text;
    int64_t capacity = GC_UNKNOWN, percent;
    if (!gc_scan(&rest, "(")) return GC_UNKNOWN;
    if (!gc_scan_size(&rest, &capacity)) {
        if (!gc_scan_integer(&rest, &percent) || !gc_scan(&rest, "%")) return GC_UNKNOWN;
        // A rounded share gives the least that the capacity can be, and a small share says too little.
        if (percent >= 10) capacity = MAX(used, (int64_t)((double)used * 100 / ((double)percent + 0.5)));
    }
    if (!gc_scan(&rest, ")")) return GC_UNKNOWN;
    text->at = rest.at;
    return capacity;
}

bool gc_scan_change(GcText *text, GcSpace *space) {
    GcText rest = *text;
    GcSpace read;
    if (!gc_scan_size(&rest, &read.before)) return false;
    int64_t capacity_before = scan_capacity(&rest, read.before);
    if (!gc_scan(&rest, "->") || !gc_scan_size(&rest, &read.after)) return false;
    read.capacity = scan_capacity(&rest, read.after);
    if (rest.at[-1] == ')' && rest.at[-2] == '%') read.capacity = MAX(read.capacity, capacity_before);
    *space = read;
    text->at = rest.at;
    return true;
}

bool gc_scan_duration(GcText *text, double *seconds) {
    GcText rest = *text;
    double value;
    if (!gc_scan_decimal(&rest, &value) || value > GC_LARGEST_TIME) return false;
    gc_skip_spaces(&rest);
    bool milliseconds = gc_scan(&rest, "ms");
    if (!milliseconds && !gc_scan(&rest, "s")) return false;
    *seconds = milliseconds ? value / 1000 : value;
    text->at = rest.at;
    return true;
}

static inline bool scan_digits(GcText *text, int count, const char *after, int *value) {
    if (text->end - text->at < count) return false;
    *value = 0;
    for (int i = 0; i < count; i++) {
        if (!gc_is_digit(*text->at)) return false;
        *value = *value * 10 + (*text->at++ - '0');
    }
    return !after || gc_scan(text, after);
}

// timegm takes a lock and reads the time zone, which costs more than the rest of an event.
static int days_since_1970(int year, int month, int day) {
    enum { DAYS_FROM_YEAR_0 = 719469 };
    // With years that start in March, the leap day is the last.
    if (month <= 2) year--, month += 12;
    return 365 * year + year / 4 - year / 100 + year / 400 + (153 * (month - 3) + 2) / 5 + day -
           DAYS_FROM_YEAR_0;
}

bool gc_scan_zoned_date(GcText *text, double *seconds, int64_t *east) {
    GcText rest = *text;
    int year, month, day, hour, minute;
    double second;
    if (!scan_digits(&rest, 4, "-", &year) || !scan_digits(&rest, 2, "-", &month) ||
        !scan_digits(&rest, 2, "T", &day) || !scan_digits(&rest, 2, ":", &hour) ||
        !scan_digits(&rest, 2, ":", &minute) || !gc_scan_decimal(&rest, &second))
        return false;
    if (year < 1970 || month > 12 || second >= 62) return false;
    GcText zone = rest;
    int sign = gc_scan(&zone, "+") ? 1 : -(int)gc_scan(&zone, "-"), zone_hours = 0, zone_minutes = 0;
    if (sign != 0 && scan_digits(&zone, 2, NULL, &zone_hours)) {
        gc_scan(&zone, ":");
        if (!scan_digits(&zone, 2, NULL, &zone_minutes)) return false;
        rest = zone;
    }
    gc_scan(&rest, "Z");
    *east = sign * (zone_hours * 3600 + zone_minutes * 60);
    *seconds =
        86400.0 * days_since_1970(year, month, day) + 3600.0 * hour + 60.0 * minute - (double)*east + second;
    text->at = rest.at;
    return true;
}

bool gc_scan_date(GcText *text, double *seconds) {
    return gc_scan_zoned_date(text, seconds, &(int64_t){0});
}

bool gc_scan_parentheses(GcText *text, GcText *inside) {
    if (gc_peek(*text) != '(') return false;
    const char *end = text->at + MIN(gc_text_length(*text), (size_t)LONGEST_ASIDE);
    int depth = 0;
    for (const char *at = text->at; at < end; at++) {
        if (*at == '(') depth++;
        if (*at == ')' && --depth == 0) {
            *inside = (GcText){text->at + 1, at};
            text->at = at + 1;
            return true;
        }
    }
    return false;
}

bool gc_scan_cpu_times(GcText *text, GcEvent *event) {
    GcText rest = *text;
    double times[3];
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        while (i > 0 && rest.at < rest.end && *rest.at++ != '=') continue;
        if (!gc_scan_decimal(&rest, &times[i]) || times[i] > GC_LARGEST_TIME) return false;
    }
    event->user = times[0];
    event->system = times[1];
    event->real = times[2];
    text->at = rest.at;
    return true;
}
