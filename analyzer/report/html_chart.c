// Charts as inline SVG.
#include "analyzer/report/chart.h"
#include "analyzer/report/html.h"

enum { WIDTH = 960, HEIGHT = 250, LEFT = 62, RIGHT = 936, TOP = 10, BOTTOM = 224 };
enum { X_INTERVALS = 10, Y_INTERVALS = 6, SLICES = 600, READOUTS = 60, COLOURS = 6 };

static const char *const STYLE_CLASSES[] = {
    [SERIES_LINE] = "line", [SERIES_DASHED] = "dashed", [SERIES_DOTS] = "dots", [SERIES_BARS] = "bars"};

static double page_x(const ChartFrame *frame, double x) {
    return LEFT + chart_position(&frame->x, x) * (RIGHT - LEFT);
}

static double page_y(const ChartFrame *frame, double y) {
    return BOTTOM - chart_position(&frame->y, y) * (BOTTOM - TOP);
}

static void write_axes(FILE *stream, const ChartFrame *frame) {
    double ticks[X_INTERVALS + 2];
    for (size_t i = 0, count = chart_ticks(&frame->y, ticks, COUNT_OF(ticks)); i < count; i++) {
        double y = page_y(frame, ticks[i]);
        fprintf(stream, "<path class=grid d='M%d %.1fH%d'/><text x=%d y=%.1f text-anchor=end>%s</text>", LEFT,
                y, RIGHT, LEFT - 8, y + 4, chart_tick_label(&frame->y, ticks[i]).text);
    }
    for (size_t i = 0, count = chart_ticks(&frame->x, ticks, COUNT_OF(ticks)); i < count; i++) {
        double x = page_x(frame, ticks[i]);
        fprintf(stream, "<path class=grid d='M%.1f %dv5'/><text x=%.1f y=%d text-anchor=middle>%s</text>", x,
                BOTTOM, x, HEIGHT - 6, chart_tick_label(&frame->x, ticks[i]).text);
    }
}

static void write_series(FILE *stream, const ChartFrame *frame, const DocSeries *series, size_t colour) {
    size_t count;
    DocPoint *points = chart_thin(series, &frame->x, SLICES, &count);
    DocSeriesStyle style = count == 1 && series->style != SERIES_BARS ? SERIES_DOTS : series->style;
    fprintf(stream, "\n<path class='%s colour%zu' d='", STYLE_CLASSES[style], colour);
    for (size_t i = 0; i < count; i++) {
        double x = page_x(frame, points[i].x), y = page_y(frame, points[i].y);
        if (style == SERIES_BARS)
            fprintf(stream, "M%.1f %.1fV%.1f", x, page_y(frame, 0) + 0.5, y - 0.5);
        else if (style == SERIES_DOTS)
            fprintf(stream, "M%.1f %.1fh0", x, y);
        else
            fprintf(stream, "%c%.1f %.1f", i ? 'L' : 'M', x, y);
    }
    fputs("'/>", stream);
    free(points);
}

// Invisible bands whose tooltips give each series' highest point in the band.
static void write_readouts(const Html *html, const ChartFrame *frame, const DocNode *chart) {
    const DocPoint *highest[READOUTS][COLOURS] = {{0}};
    const char *labels[COLOURS];
    size_t count = 0;
    FOR_EACH_SHOWN (series, chart) {
        if (count == COLOURS) break;
        for (size_t i = 0; i < series->series->points.count; i++) {
            const DocPoint *point = &series->series->points.items[i];
            size_t band = (size_t)(chart_position(&frame->x, point->x) * READOUTS);
            const DocPoint **best = &highest[MIN(band, READOUTS - 1)][count];
            if (!*best || point->y > (*best)->y) *best = point;
        }
        labels[count++] = series->label;
    }
    double width = (double)(RIGHT - LEFT) / READOUTS;
    for (int band = 0; band < READOUTS; band++) {
        fprintf(html->stream, "\n<rect x=%.1f y=%d width=%.1f height=%d><title>", LEFT + band * width, TOP,
                width, BOTTOM - TOP);
        for (size_t i = 0; i < count; i++) {
            if (!highest[band][i]) continue;
            html_value(html, doc_text(labels[i]));
            fputs(": ", html->stream);
            html_value(html, value_from_double(frame->y.type, highest[band][i]->y));
            fputs(" at ", html->stream);
            html_value(html, value_from_double(frame->x.type, highest[band][i]->x));
            fputc('\n', html->stream);
        }
        fputs("</title></rect>", html->stream);
    }
}

void html_chart(const Html *html, const DocNode *chart) {
    ChartFrame frame = chart_frame(chart, X_INTERVALS, Y_INTERVALS);
    size_t index = 0;
    fprintf(html->stream, "<figure class=chart><svg viewBox='0 0 %d %d' role=img aria-label='", WIDTH,
            HEIGHT);
    html_value(html, doc_text(chart->label));
    fputs("'>", html->stream);
    write_axes(html->stream, &frame);
    FOR_EACH_SHOWN (series, chart) write_series(html->stream, &frame, series->series, index++ % COLOURS);
    write_readouts(html, &frame, chart);
    fputs("</svg><figcaption>", html->stream);
    index = 0;
    FOR_EACH_SHOWN (series, chart) {
        fprintf(html->stream, "<span class='%s colour%zu'>", STYLE_CLASSES[series->series->style],
                index++ % COLOURS);
        html_value(html, doc_text(series->label));
        fputs("</span> ", html->stream);
    }
    fputs("</figcaption></figure>\n", html->stream);
}
