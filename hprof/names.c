#include "hprof/names.h"

#include "base/memory.h"
#include "hprof/format.h"

#include <string.h>

enum { REPLACEMENT = 0xFFFD, HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00, SURROGATE_MASK = 0xFC00 };

static char *put_utf8(char *out, uint32_t point) {
    static const uint8_t LEADS[] = {0x00, 0xC0, 0xE0, 0xF0};
    unsigned tail = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *out++ = (char)(LEADS[tail] | point >> 6 * tail);
    while (tail-- > 0) *out++ = (char)(0x80 | (point >> 6 * tail & 0x3F));
    return out;
}

char *hprof_decode_units(Arena *arena, const uint16_t *units, size_t count) {
    char *text = arena_new(arena, count * 3 + 1, 1), *out = text;
    for (size_t i = 0; i < count; i++) {
        uint32_t point = units[i];
        if ((point & SURROGATE_MASK) == HIGH_SURROGATE && i + 1 < count &&
            (units[i + 1] & SURROGATE_MASK) == LOW_SURROGATE)
            point = 0x10000 + ((point - HIGH_SURROGATE) << 10) + (units[++i] - LOW_SURROGATE);
        else if (point == 0 || (point & 0xF800) == HIGH_SURROGATE)
            point = REPLACEMENT;
        out = put_utf8(out, point);
    }
    return text;
}

char *hprof_decode_text(Arena *arena, const uint8_t *bytes, size_t length) {
    size_t ascii = 0;
    while (ascii < length && bytes[ascii] > 0 && bytes[ascii] < 0x80) ascii++;
    if (ascii == length) return arena_text_of(arena, (const char *)bytes, length);

    uint16_t *units = memory_new(length, sizeof *units);
    size_t count = 0;
    for (size_t at = 0; at < length;) {
        uint8_t lead = bytes[at++];
        unsigned tail = (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
        uint32_t unit = tail ? lead & 0x3FU >> tail : lead;
        for (; tail > 0 && at < length && (bytes[at] & 0xC0) == 0x80; tail--)
            unit = unit << 6 | (bytes[at++] & 0x3F);
        bool is_pair = tail == 0 && lead >= 0xF0 && lead < 0xF8 && unit - 0x10000 < 0x100000;
        if (is_pair) units[count++] = (uint16_t)(HIGH_SURROGATE + ((unit - 0x10000) >> 10));
        bool is_bad = tail > 0 || lead >= 0xF0 || (lead & 0xC0) == 0x80;
        units[count++] = (uint16_t)(is_pair ? LOW_SURROGATE + (unit & 0x3FF) : is_bad ? REPLACEMENT : unit);
    }
    char *text = hprof_decode_units(arena, units, count);
    free(units);
    return text;
}

char *hprof_source_name(Arena *arena, const char *name) {
    size_t dimensions = strspn(name, "[");
    name += dimensions;
    size_t length = strlen(name);
    if (dimensions > 0 && length > 2 && name[0] == 'L' && name[length - 1] == ';') {
        name++;
        length -= 2;
    } else if (dimensions > 0 && length == 1) {
        for (unsigned type = HPROF_BOOLEAN; type < HPROF_TYPE_LIMIT; type++)
            if (HPROF_TYPES[type].descriptor == name[0]) name = HPROF_TYPES[type].name;
        length = strlen(name);
    }
    char *source = arena_new(arena, length + 2 * dimensions + 1, 1);
    for (size_t i = 0; i < length; i++) source[i] = name[i] == '/' ? '.' : name[i];
    for (size_t i = 0; i < 2 * dimensions; i++) source[length + i] = "[]"[i % 2];
    return source;
}
