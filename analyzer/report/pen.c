#include "analyzer/report/pen.h"

#include <string.h>

enum { WIDEST_PAGE = 110, PAGE_OFF_TERMINAL = 80, NARROWEST_WRAP = 12 };

static const char *const STYLE_CODES[] = {
    [STYLE_BOLD] = "1",    [STYLE_DIM] = "2",    [STYLE_CODE] = "36", [STYLE_GOOD] = "1;32",
    [STYLE_WARN] = "1;33", [STYLE_BAD] = "1;31", [STYLE_BLUE] = "34", [STYLE_MAGENTA] = "35",
};

Pen pen_create(RenderTarget target) {
    return (Pen){.target = target, .after_heading = true};
}

void pen_destroy(Pen *pen) {
    free(pen->visible.items);
    free(pen->shortened.items);
}

void pen_move_to(Pen *pen, size_t column) {
    column = MAX(column, pen->indent);
    if (column <= pen->column) return;
    pen->owed += column - pen->column;
    pen->column = column;
}

void pen_space(Pen *pen, size_t spaces) {
    pen_move_to(pen, MAX(pen->column, pen->indent) + spaces);
}

// `text` holds no control characters.
static void put(Pen *pen, Style style, const char *text, size_t length, size_t columns) {
    static const char SPACES[] = "                ";
    FILE *stream = pen->target.stream;
    if (length == 0) return;
    if (pen->gap_owed) fputc('\n', stream);
    pen->gap_owed = pen->after_heading = false;
    pen_move_to(pen, pen->indent);
    for (size_t spaces; (spaces = MIN(pen->owed, sizeof SPACES - 1)); pen->owed -= spaces)
        fwrite(SPACES, 1, spaces, stream);
    bool styled = pen->target.colour && style != STYLE_PLAIN;
    if (styled) fprintf(stream, "\033[%sm", STYLE_CODES[style]);
    fwrite(text, 1, length, stream);
    if (styled) fputs("\033[0m", stream);
    pen->column += columns;
}

static size_t columns_of(const char *text, size_t length) {
    size_t total = 0;
    for (size_t at = 0, columns; at < length; total += columns)
        at += escape_next_character(text + at, &columns);
    return total;
}

void pen_write(Pen *pen, Style style, const char *text) {
    bool plain = escape_is_plain(text);
    if (!plain) text = escape_controls(&pen->visible, text);
    size_t length = strlen(text);
    put(pen, style, text, length, plain ? length : columns_of(text, length));
}

void pen_repeat(Pen *pen, Style style, const char *text, size_t times) {
    size_t length = strlen(text);
    ARRAY_RESERVE(&pen->shortened, length * times);
    for (size_t i = 0; i < times; i++) memcpy(pen->shortened.items + i * length, text, length);
    put(pen, style, pen->shortened.items, length * times, columns_of(text, length) * times);
}

void pen_end_line(Pen *pen) {
    fputc('\n', pen->target.stream);
    pen->column = pen->owed = 0;
}

void pen_gap(Pen *pen) {
    pen->gap_owed |= !pen->after_heading;
}

size_t pen_measure(Pen *pen, const char *text) {
    if (escape_is_plain(text)) return strlen(text);
    text = escape_controls(&pen->visible, text);
    return columns_of(text, strlen(text));
}

size_t pen_room(const Pen *pen) {
    size_t width = pen->target.width ? pen->target.width : SIZE_MAX / 2, used = MAX(pen->column, pen->indent);
    return width > used ? width - used : 0;
}

size_t pen_page_width(const Pen *pen) {
    return pen->target.width ? MIN(pen->target.width, WIDEST_PAGE) : PAGE_OFF_TERMINAL;
}

// Turns java.util.HashMap into j.u.HashMap from the left, until `excess` columns are saved. Returns the rest.
static size_t abbreviate_packages(char *text, size_t excess) {
    char *kept = text;
    while (*text) {
        for (const char *end = text + escape_package_length(text); text < end && excess > 0;) {
            size_t part = strcspn(text, ".");
            *kept++ = *text;
            *kept++ = '.';
            text += part + 1;
            excess -= MIN(part - 1, excess);
        }
        size_t rest = strcspn(text, " (<");
        rest += text[rest] != '\0';
        kept = (char *)memmove(kept, text, rest) + rest;
        text += rest;
    }
    *kept = '\0';
    return excess;
}

// Turns `sort(Ledger.java:31)` into `sort:31`, since the class names the file. Returns the rest of `excess`.
static size_t drop_file_names(char *text, size_t excess) {
    for (char *open = text; excess > 0 && (open = strchr(open, '(')); open++) {
        char *colon = open + 1 + strcspn(open + 1, ":() "),
             *close = colon + (*colon ? 1 + strspn(colon + 1, "0123456789") : 0);
        if (*colon != ':' || *close != ')') continue;
        excess -= MIN(columns_of(open, (size_t)(colon - open)) + 1, excess);
        memmove(close, close + 1, strlen(close));
        memmove(open, colon, strlen(colon) + 1);
    }
    return excess;
}

// Drops what stands before each class's own name, from the left: its package or, if `outer`, its outer
// classes.
static size_t drop_prefixes(char *text, size_t excess, bool outer) {
    for (char *word = text; *word && excess > 0; word += strcspn(word, " (<"), word += *word != '\0') {
        size_t length = outer ? 0 : escape_package_length(word);
        for (size_t i = 1; outer && word[i - 1] && word[i] && !strchr(" (<.", word[i - 1]); i++)
            if (word[i] == '$' && word[i + 1] >= 'A' && word[i + 1] <= 'Z' && word[i - 1] != '$') length = i;
        excess -= MIN(columns_of(word, length), excess);
        memmove(word, word + length, strlen(word + length) + 1);
    }
    return excess;
}

// The bytes of the longest start of `text` that fits in `room` columns.
static size_t bytes_within(const char *text, size_t room) {
    size_t bytes = 0;
    for (size_t columns; text[bytes]; room -= columns) {
        size_t length = escape_next_character(text + bytes, &columns);
        if (columns > room) break;
        bytes += length;
    }
    return bytes;
}

const char *pen_shorten(Pen *pen, const char *text, size_t columns, bool is_name) {
    static const char ELLIPSIS[] = "…";
    if (!pen->target.width) return text;
    size_t needed = pen_measure(pen, text);
    columns = MAX(columns, 1);
    if (needed <= columns) return text;
    text = escape_controls(&pen->visible, text);
    size_t size = strlen(text) + 1;
    ARRAY_RESERVE(&pen->shortened, size + sizeof ELLIPSIS);
    char *result = memcpy(pen->shortened.items, text, size);
    size_t excess = needed - columns;
    if (is_name) {
        excess = drop_file_names(result, abbreviate_packages(result, excess));
        excess = drop_prefixes(result, drop_prefixes(result, excess, false), true);
    }
    if (excess == 0) return result;
    size_t head_columns = is_name ? (columns - 1) / 2 : columns - 1;
    char *head_end = result + bytes_within(result, head_columns), *tail = head_end;
    for (size_t dropped = 0, width; *tail && dropped <= excess; dropped += width)
        tail += escape_next_character(tail, &width);
    memmove(head_end + strlen(ELLIPSIS), tail, strlen(tail) + 1);
    memcpy(head_end, ELLIPSIS, sizeof ELLIPSIS - 1);
    return result;
}

// Starts a new line at `margin` if `columns` more would not fit on this one.
static void break_before(Pen *pen, size_t columns, size_t margin) {
    size_t edge = pen_page_width(pen);
    if (!pen->target.width || pen->column <= margin || pen->column + columns <= edge ||
        margin + NARROWEST_WRAP > edge)
        return;
    pen_end_line(pen);
    pen_move_to(pen, margin);
}

static void wrap_words(Pen *pen, Style style, const char *text, size_t length, size_t margin) {
    for (const char *end = text + length; text < end;) {
        const char *space = memchr(text, ' ', (size_t)(end - text));
        size_t word = (size_t)((space ? space : end) - text), columns = columns_of(text, word);
        // Punctuation stays with the code before it.
        if (pen->owed && word) break_before(pen, columns, margin);
        put(pen, style, text, word, columns);
        if (space) pen_space(pen, 1);
        text += word + (space != NULL);
    }
}

void pen_wrap(Pen *pen, Style style, const char *text) {
    pen_move_to(pen, pen->indent);
    text = escape_controls(&pen->visible, text);
    wrap_words(pen, style, text, strlen(text), pen->column);
}

void pen_prose(Pen *pen, Style style, const char *text) {
    pen_move_to(pen, pen->indent);
    size_t margin = pen->column, quote = pen->target.colour ? 0 : 1;
    text = escape_controls(&pen->visible, text);
    for (ProseSpan span; escape_next_span(&text, &span);) {
        if (!span.code) {
            wrap_words(pen, style, span.text, span.length, margin);
            continue;
        }
        size_t columns = columns_of(span.text, span.length) + 2 * quote;
        if (pen->owed) break_before(pen, columns + strcspn(text, " "), margin);
        put(pen, style == STYLE_PLAIN ? STYLE_CODE : style, span.text - quote, span.length + 2 * quote,
            columns);
    }
}
