// Tables, trees and chains as aligned text.
#include "analyzer/report/pen.h"

#include <string.h>

enum {
    GAP = 2,
    NARROWEST_TEXT = 12,
    WIDEST_PADDING = 100, // Off a terminal, one long cell must not pad every other row.
    GUIDE_COLUMNS = 2,
};

typedef struct {
    size_t index, start, width;
    bool numeric;
    // Sorted tables repeat their numbers, and formatting is most of the cost.
    DocValue cached;
    const char *cached_text;
    ShortText room;
} Column;

typedef struct {
    Pen *pen;
    const DocTable *table;
    ARRAY(Column) columns;
    size_t name_column;
    uint32_t
        *open_levels; // For each row of a tree, a bit for each depth at which a sibling is still to come.
} Layout;

static const char *cell_text(Column *column, DocValue value) {
    if (!column->cached_text || value.type != column->cached.type ||
        value.as.natural != column->cached.as.natural) {
        column->cached = value;
        column->cached_text = value_for_people(value, &column->room);
    }
    return column->cached_text;
}

static uint32_t *find_open_levels(const DocTable *table) {
    uint32_t *levels = memory_new(table_rows(table), sizeof *levels), open = 0;
    for (size_t row = table_rows(table); row-- > 0;) {
        uint32_t own = 1U << table_guide_depth(table, row);
        levels[row] = open;
        open = (open & (own - 1)) | own;
    }
    return levels;
}

static void measure(Layout *layout, Column *column) {
    const DocTable *table = layout->table;
    column->width = pen_measure(layout->pen, table->columns[column->index].label);
    for (size_t row = 0; row < table_rows(table); row++) {
        DocValue value = table_cell(table, row, column->index);
        size_t width = pen_measure(layout->pen, cell_text(column, value));
        if (column->index == layout->name_column) width += GUIDE_COLUMNS * table_guide_depth(table, row);
        column->width = MAX(column->width, width);
        column->numeric &= !value_is_text(value);
    }
    column->width =
        MIN(column->width, layout->pen->target.width ? layout->pen->target.width : WIDEST_PADDING);
}

// Narrows the widest columns of text until the table fits. Numbers are never cut.
static void fit(Layout *layout) {
    size_t total = 0;
    for (size_t i = 0; i < layout->columns.count; i++)
        total += layout->columns.items[i].width + (i ? GAP : 0);
    for (; total > pen_room(layout->pen); total--) {
        Column *widest = NULL;
        for (size_t i = 0; i < layout->columns.count; i++) {
            Column *column = &layout->columns.items[i];
            if (!column->numeric && column->width > (widest ? widest->width : NARROWEST_TEXT))
                widest = column;
        }
        if (!widest) break;
        widest->width--;
    }
    for (size_t i = 0, start = layout->pen->indent; i < layout->columns.count; i++) {
        layout->columns.items[i].start = start;
        start += layout->columns.items[i].width + GAP;
    }
}

// Returns the columns used. The outer levels give way when the name would have no room.
static size_t write_guides(Layout *layout, size_t row, size_t width) {
    unsigned depth = table_guide_depth(layout->table, row);
    size_t levels = MIN(depth, width * 2 / 3 / GUIDE_COLUMNS);
    for (unsigned level = depth - levels + 1; level <= depth; level++) {
        bool open = layout->open_levels[row] >> level & 1;
        pen_write(layout->pen, STYLE_DIM, level == depth ? (open ? "├ " : "└ ") : (open ? "│ " : "  "));
    }
    return levels * GUIDE_COLUMNS;
}

static void begin_cell(Pen *pen, const Column *column, const char *text) {
    size_t used = column->numeric ? pen_measure(pen, text) : column->width;
    if (pen->column > pen->indent) pen_space(pen, GAP);
    pen_move_to(pen, column->start + column->width - MIN(used, column->width));
}

static void write_row(Layout *layout, size_t row) {
    Pen *pen = layout->pen;
    for (size_t i = 0; i < layout->columns.count; i++) {
        Column *column = &layout->columns.items[i];
        DocValue value = table_cell(layout->table, row, column->index);
        const char *text = cell_text(column, value);
        begin_cell(pen, column, text);
        size_t room = pen->target.width ? column->width : pen_room(pen);
        if (column->index == layout->name_column) room -= write_guides(layout, row, room);
        Style style = value.type == DOC_ADDRESS || value.type == DOC_NULL ? STYLE_DIM : STYLE_PLAIN;
        bool wraps =
            value.type == DOC_TEXT && i + 1 == layout->columns.count && pen_measure(pen, text) > room;
        if (wraps)
            pen_wrap(pen, style, text);
        else
            pen_write(pen, style,
                      value_is_text(value) ? pen_shorten(pen, text, room, value.type == DOC_NAME) : text);
    }
    pen_end_line(pen);
}

static void write_header(Layout *layout) {
    for (size_t i = 0; i < layout->columns.count; i++) {
        const Column *column = &layout->columns.items[i];
        const char *label = layout->table->columns[column->index].label;
        begin_cell(layout->pen, column, label);
        pen_write(layout->pen, STYLE_BOLD, pen_shorten(layout->pen, label, column->width, false));
    }
    if (layout->pen->column > layout->pen->owed) pen_end_line(layout->pen);
    layout->pen->column = layout->pen->owed = 0;
}

void text_table(Pen *pen, const DocTable *table) {
    Layout layout = {.pen = pen, .table = table, .name_column = SIZE_MAX};
    if (table->is_tree) {
        layout.name_column = table_name_column(table);
        layout.open_levels = find_open_levels(table);
    }
    for (size_t i = 0; i < table->column_count; i++)
        if (table_shows(table, i))
            ARRAY_PUSH(&layout.columns, (Column){.index = i,
                                                 .numeric = i != layout.name_column &&
                                                            value_is_number(table_sample(table, i))});
    for (size_t i = 0; i < layout.columns.count; i++) measure(&layout, &layout.columns.items[i]);
    fit(&layout);
    write_header(&layout);
    for (size_t row = 0; row < table_rows(table) && !ferror(pen->target.stream); row++)
        write_row(&layout, row);
    free(layout.columns.items);
    free(layout.open_levels);
}

// Writes one part of a step, on a line of its own if the rest of this one is too short.
static void write_step_part(Pen *pen, Style style, const char *mark, DocValue value, bool last_step) {
    enum { RAIL_COLUMNS = 2, CONTINUATION = 4 };
    ShortText room;
    const char *text = value_for_people(value, &room);
    if (value.type == DOC_NULL || !*text) return;
    if (pen->column > pen->indent + RAIL_COLUMNS) {
        pen_space(pen, *mark ? 1 : GAP);
        if (pen_measure(pen, mark) + pen_measure(pen, text) > pen_room(pen)) {
            pen_end_line(pen);
            pen_write(pen, STYLE_DIM, last_step ? "" : "│");
            pen_move_to(pen, pen->indent + CONTINUATION);
        }
        pen_write(pen, STYLE_DIM, mark);
    }
    pen_write(pen, style, pen_shorten(pen, text, pen_room(pen), value.type == DOC_NAME));
}

void text_chain(Pen *pen, const DocTable *chain) {
    for (size_t row = 0; row < table_rows(chain); row++) {
        bool last = row + 1 == table_rows(chain), owner = table_cell(chain, row, STEP_OWNER).as.natural;
        pen_write(pen, STYLE_DIM, row == 0 ? (last ? "─ " : "┌ ") : (last ? "└ " : "├ "));
        write_step_part(pen, owner ? STYLE_WARN : STYLE_CODE, "", table_cell(chain, row, STEP_VIA), last);
        write_step_part(pen, STYLE_PLAIN, "→ ", table_cell(chain, row, STEP_CLASS), last);
        write_step_part(pen, STYLE_DIM, "", table_cell(chain, row, STEP_ADDRESS), last);
        write_step_part(pen, STYLE_DIM, "", table_cell(chain, row, STEP_NOTE), last);
        pen_end_line(pen);
    }
}
