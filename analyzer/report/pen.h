// Writes styled, indented text within a width. The text renderer's parts share one pen.
#pragma once

#include "analyzer/report/escape.h"
#include "analyzer/report/renderers.h"

typedef enum {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_CODE,
    STYLE_GOOD,
    STYLE_WARN,
    STYLE_BAD,
    STYLE_BLUE,
    STYLE_MAGENTA
} Style;

typedef struct {
    RenderTarget target;
    size_t indent;
    size_t column; // Of the cursor, counting the spaces that are owed.
    size_t owed;   // Spaces wait for the next text, so that no line ends with them.
    bool gap_owed, after_heading;
    TextBuffer visible, shortened;
} Pen;

Pen pen_create(RenderTarget target);
void pen_destroy(Pen *pen);

// Escapes control characters.
void pen_write(Pen *pen, Style style, const char *text);
void pen_repeat(Pen *pen, Style style, const char *text, size_t times);
// Moves right to a column, if the cursor has not passed it.
void pen_move_to(Pen *pen, size_t column);
void pen_space(Pen *pen, size_t spaces);
void pen_end_line(Pen *pen);
// Asks for one empty line before whatever comes next.
void pen_gap(Pen *pen);

// The columns that pen_write would use.
size_t pen_measure(Pen *pen, const char *text);
// The columns left on this line; nearly SIZE_MAX off a terminal.
size_t pen_room(const Pen *pen);
// The column at which rules and charts end.
size_t pen_page_width(const Pen *pen);

// Text cut to `columns`; it lasts until the next call. Names lose their packages first, then the files of
// frames, then their outer classes, and then their middle.
const char *pen_shorten(Pen *pen, const char *text, size_t columns, bool is_name);

// Writes words from the cursor on. On a terminal they wrap, and later lines start at the cursor's column.
void pen_wrap(Pen *pen, Style style, const char *text);
// The same, with `code` styled and kept on one line, so that it can be copied.
void pen_prose(Pen *pen, Style style, const char *text);

// The blocks of the text report.
void text_lines(Pen *pen, const DocNode *lines);
void text_table(Pen *pen, const DocTable *table);
void text_chain(Pen *pen, const DocTable *chain);
void text_chart(Pen *pen, const DocNode *chart);
