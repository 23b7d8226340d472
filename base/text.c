#include "base/text.h"

#include "base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 1, 2))) static ShortText short_text(const char *format, ...) {
    ShortText result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

ShortText text_bytes(uint64_t bytes) {
    static const char *const UNITS[] = {"KB", "MB", "GB", "TB", "PB", "EB"};
    if (bytes < 1024) return short_text("%" PRIu64 " B", bytes);
    double scaled = (double)bytes / 1024;
    size_t unit = 0;
    for (; scaled >= 1023.95 && unit + 1 < COUNT_OF(UNITS); unit++) scaled /= 1024;
    return short_text("%.1f %s", scaled, UNITS[unit]);
}

ShortText text_count(uint64_t count) {
    ShortText digits = short_text("%" PRIu64, count), result = {{0}};
    size_t length = strlen(digits.text), used = 0;
    for (size_t i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0) result.text[used++] = ',';
        result.text[used++] = digits.text[i];
    }
    return result;
}

ShortText text_percent(double fraction) {
    double percent = fraction * 100, size = fabs(percent);
    // Near either end a whole number would claim none or all.
    bool near_an_end = (size > 0 && size < 9.95) || (size > 99 && size < 100);
    return short_text("%.*f%%", near_an_end ? 1 : 0, percent);
}

ShortText text_duration(double seconds) {
    if (seconds < 0.001) return short_text("%.3f ms", seconds * 1000);
    if (seconds < 0.99995) return short_text("%.1f ms", seconds * 1000);
    if (seconds < 59.995) return short_text("%.2f s", seconds);
    double whole = round(seconds);
    if (whole < 3600) return short_text("%.0f min %.0f s", floor(whole / 60), fmod(whole, 60));
    if (whole < 48 * 3600)
        return short_text("%.0f h %.0f min", floor(whole / 3600), floor(fmod(whole, 3600) / 60));
    return short_text("%.1f days", seconds / 86400);
}

ShortText text_address(uint64_t address) {
    return short_text("0x%" PRIx64, address);
}

bool text_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

const char *text_file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool text_has_word(const char *words, const char *word) {
    size_t wanted = strlen(word);
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (length == wanted && memcmp(words, word, length) == 0) return true;
    }
    return false;
}

bool text_matches(const char *pattern, const char *text) {
    const char *after_star = NULL, *retry = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == *text || (*pattern == '.' && *text == '$')) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}
