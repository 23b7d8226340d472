// Charts in a terminal. Lines are drawn in Braille characters, of 2 by 4 dots each, and bars in eighth
// blocks.
#include "analyzer/report/chart.h"
#include "analyzer/report/pen.h"

#include <string.h>

enum { LINE_ROWS = 8, BAR_ROWS = 4, MOST_COLUMNS = 110, FEWEST_COLUMNS = 10, COLUMNS_PER_TICK = 12 };

typedef struct {
    uint8_t dots, eighths;
    Style style;
} Cell;

typedef struct {
    ChartFrame frame;
    int rows, columns;
    Cell cells[LINE_ROWS][MOST_COLUMNS]; // The bottom row first.
} Canvas;

static Style series_style(size_t index) {
    static const Style STYLES[] = {STYLE_BLUE, STYLE_CODE, STYLE_WARN, STYLE_BAD, STYLE_MAGENTA, STYLE_GOOD};
    return STYLES[index % COUNT_OF(STYLES)];
}

static int scale(const ChartAxis *axis, double value, int steps) {
    return (int)lround(chart_position(axis, value) * (steps - 1));
}

static void set_dot(Canvas *canvas, int x, int y, Style style) {
    static const uint8_t BITS[4][2] = {{0x40, 0x80}, {0x04, 0x20}, {0x02, 0x10}, {0x01, 0x08}};
    Cell *cell = &canvas->cells[y / 4][x / 2];
    cell->dots |= BITS[y % 4][x % 2];
    cell->style = style;
}

static void draw_bar(Canvas *canvas, DocPoint point, Style style) {
    int column = scale(&canvas->frame.x, point.x, canvas->columns);
    int eighths = MAX(scale(&canvas->frame.y, point.y, canvas->rows * 8 + 1), 1);
    for (int row = 0; eighths > 0; row++, eighths -= 8) {
        Cell *cell = &canvas->cells[row][column];
        if (MIN(eighths, 8) >= cell->eighths) *cell = (Cell){cell->dots, (uint8_t)MIN(eighths, 8), style};
    }
}

static void draw_series(Canvas *canvas, const DocSeries *series, Style style) {
    size_t count;
    DocPoint *points = chart_thin(series, &canvas->frame.x, 2 * (size_t)canvas->columns, &count);
    for (size_t i = 0; i < count; i++) {
        if (series->style == SERIES_BARS) {
            draw_bar(canvas, points[i], style);
            continue;
        }
        DocPoint from = points[i > 0 && series->style != SERIES_DOTS ? i - 1 : i];
        int x = scale(&canvas->frame.x, from.x, 2 * canvas->columns),
            y = scale(&canvas->frame.y, from.y, 4 * canvas->rows);
        int run = scale(&canvas->frame.x, points[i].x, 2 * canvas->columns) - x;
        int rise = scale(&canvas->frame.y, points[i].y, 4 * canvas->rows) - y;
        int steps = MAX(MAX(abs(run), abs(rise)), 1);
        for (int step = 0; step <= steps; step += series->style == SERIES_DASHED ? 3 : 1)
            set_dot(canvas, x + (int)lround((double)run * step / steps),
                    y + (int)lround((double)rise * step / steps), style);
    }
    free(points);
}

static void write_cell(Pen *pen, Cell cell) {
    char braille[] = {'\xe2', (char)(0xa0 | cell.dots >> 6), (char)(0x80 | (cell.dots & 0x3f)), '\0'};
    char block[] = {'\xe2', '\x96', (char)(0x80 + cell.eighths), '\0'};
    if (cell.dots || cell.eighths)
        pen_write(pen, cell.style, cell.dots ? braille : block);
    else
        pen_space(pen, 1);
}

static void write_x_axis(Pen *pen, const Canvas *canvas, size_t left) {
    pen_move_to(pen, left - 1);
    pen_write(pen, STYLE_DIM, "└");
    pen_repeat(pen, STYLE_DIM, "─", (size_t)canvas->columns);
    pen_end_line(pen);
    double ticks[MOST_COLUMNS / COLUMNS_PER_TICK + 2];
    size_t count = chart_ticks(&canvas->frame.x, ticks, COUNT_OF(ticks));
    for (size_t i = 0; i < count; i++) {
        ShortText label = chart_tick_label(&canvas->frame.x, ticks[i]);
        size_t length = strlen(label.text),
               middle = left + (size_t)scale(&canvas->frame.x, ticks[i], canvas->columns);
        size_t end = MIN(middle + (length + 1) / 2, left + (size_t)canvas->columns);
        if (end <= pen->column + length) continue;
        pen_move_to(pen, end - length);
        pen_write(pen, STYLE_DIM, label.text);
    }
    pen_end_line(pen);
}

static void write_legend(Pen *pen, const DocNode *chart, size_t left) {
    static const char *const SAMPLES[] = {
        [SERIES_LINE] = "⠤⠤ ", [SERIES_DASHED] = "⠄⠠ ", [SERIES_DOTS] = "⠂⠌ ", [SERIES_BARS] = "▃▆ "};
    size_t index = 0;
    FOR_EACH_SHOWN (series, chart) {
        if (pen->column && pen_measure(pen, series->label) + 3 > pen_room(pen)) pen_end_line(pen);
        pen_move_to(pen, left);
        pen_write(pen, series_style(index++), SAMPLES[series->series->style]);
        pen_write(pen, STYLE_PLAIN, series->label);
        pen_space(pen, 3);
    }
    pen_end_line(pen);
}

void text_chart(Pen *pen, const DocNode *chart) {
    enum { LABEL_COLUMNS = 10, Y_INTERVALS = 8 };
    size_t left = pen->indent + LABEL_COLUMNS, page = pen_page_width(pen), series_count = 0;
    Canvas canvas = {.rows = BAR_ROWS,
                     .columns = (int)MIN(MAX(page, left + FEWEST_COLUMNS) - left, MOST_COLUMNS)};
    canvas.frame = chart_frame(chart, (unsigned)MAX(canvas.columns / COLUMNS_PER_TICK, 1), Y_INTERVALS);
    FOR_EACH_SHOWN (series, chart)
        if (series->series->style != SERIES_BARS) canvas.rows = LINE_ROWS;
    FOR_EACH_SHOWN (series, chart) draw_series(&canvas, series->series, series_style(series_count++));
    for (int row = canvas.rows - 1; row >= 0; row--) {
        bool labelled = row == 0 || row == canvas.rows - 1;
        if (labelled) {
            ShortText label =
                chart_tick_label(&canvas.frame.y, row ? canvas.frame.y.high : canvas.frame.y.low);
            pen_move_to(pen, left - 2 - MIN(strlen(label.text), LABEL_COLUMNS - 2));
            pen_write(pen, STYLE_DIM, label.text);
        }
        pen_move_to(pen, left - 1);
        pen_write(pen, STYLE_DIM, labelled ? "┤" : "│");
        for (int column = 0; column < canvas.columns; column++) write_cell(pen, canvas.cells[row][column]);
        pen_end_line(pen);
    }
    write_x_axis(pen, &canvas, left);
    if (series_count > 1) write_legend(pen, chart, left);
}
