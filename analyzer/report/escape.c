#include "analyzer/report/escape.h"

#include <string.h>
#include <utf8proc.h>

static const char REPLACEMENT[] = "\xef\xbf\xbd";

// The code point is negative for a byte that is not UTF-8.
static size_t decode(const char *text, int32_t *code_point) {
    utf8proc_ssize_t length =
        utf8proc_iterate((const uint8_t *)text, (utf8proc_ssize_t)strnlen(text, 4), code_point);
    return length > 0 ? (size_t)length : 1;
}

static void append(TextBuffer *buffer, const char *bytes, size_t length) {
    ARRAY_RESERVE(buffer, length + 1);
    memcpy(buffer->items + buffer->count, bytes, length);
    buffer->count += length;
    buffer->items[buffer->count] = '\0';
}

bool escape_is_plain(const char *text) {
    while (*text >= ' ' && *text <= '~') text++;
    return !*text;
}

static bool is_control(int32_t code_point) {
    utf8proc_category_t category = utf8proc_category(code_point);
    bool turns_direction =
        (code_point >= 0x202a && code_point <= 0x202e) || (code_point >= 0x2066 && code_point <= 0x2069);
    bool barred_from_xml = code_point == 0xfffe || code_point == 0xffff;
    return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_ZL ||
           category == UTF8PROC_CATEGORY_ZP || turns_direction || barred_from_xml;
}

static const char *rewrite(TextBuffer *buffer, const char *text, bool spell_controls) {
    if (escape_is_plain(text)) return text;
    buffer->count = 0;
    for (size_t length; *text; text += length) {
        int32_t code_point;
        length = decode(text, &code_point);
        char spelled[16];
        if (code_point < 0) {
            append(buffer, REPLACEMENT, strlen(REPLACEMENT));
        } else if (!spell_controls || !is_control(code_point)) {
            append(buffer, text, length);
        } else if (*text == '\n' || *text == '\r' || *text == '\t') {
            append(buffer, *text == '\n' ? "\\n" : *text == '\r' ? "\\r" : "\\t", 2);
        } else {
            append(buffer, spelled,
                   (size_t)snprintf(spelled, sizeof spelled, "\\u%04x", (unsigned)code_point));
        }
    }
    return buffer->items;
}

const char *escape_repair_utf8(Arena *arena, const char *text) {
    TextBuffer buffer = {0};
    const char *copy = arena_text(arena, rewrite(&buffer, text, false));
    free(buffer.items);
    return copy;
}

const char *escape_controls(TextBuffer *buffer, const char *text) {
    return rewrite(buffer, text, true);
}

void escape_markup(FILE *stream, const char *text, size_t length) {
    TextBuffer piece = {0}, buffer = {0};
    append(&piece, text, length);
    for (text = escape_controls(&buffer, piece.items); *text;) {
        size_t safe = strcspn(text, "&<>\"'");
        fwrite(text, 1, safe, stream);
        text += safe;
        if (*text) fprintf(stream, "&#%d;", *text++);
    }
    free(piece.items);
    free(buffer.items);
}

size_t escape_package_length(const char *name) {
    size_t length = 0;
    while (name[length] >= 'a' && name[length] <= 'z') {
        size_t part = strspn(name + length, "abcdefghijklmnopqrstuvwxyz0123456789_");
        if (name[length + part] != '.') break;
        length += part + 1;
    }
    return length;
}

size_t escape_next_character(const char *text, size_t *columns) {
    int32_t code_point = (unsigned char)*text;
    size_t length = code_point < 0x80 ? 1 : decode(text, &code_point);
    *columns = code_point < 0x80 ? 1 : (size_t)utf8proc_charwidth(code_point);
    return length;
}

bool escape_next_span(const char **prose, ProseSpan *span) {
    const char *text = *prose;
    if (!*text) return false;
    const char *close = *text == '`' ? strchr(text + 1, '`') : NULL;
    if (close && close > text + 1) {
        *span = (ProseSpan){text + 1, (size_t)(close - text - 1), true};
        *prose = close + 1;
    } else {
        *span = (ProseSpan){text, 1 + strcspn(text + 1, "`"), false};
        *prose += span->length;
    }
    return true;
}
