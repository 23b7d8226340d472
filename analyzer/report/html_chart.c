// Charts as inline SVG, with the points from which page/chart.js draws one that zooms in its place.
#include "analyzer/report/chart.h"
#include "analyzer/report/html.h"

#include <stdlib.h>

enum { WIDTH = 960, HEIGHT = 250, LEFT = 62, RIGHT = 936, TOP = 10, BOTTOM = 224 };
enum { X_INTERVALS = 10, Y_INTERVALS = 6, SLICES = 400, COLOURS = 6 };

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

// A line of one point would not show.
static DocSeriesStyle drawn_style(const DocSeries *series) {
    return series->points.count == 1 && series->style != SERIES_BARS ? SERIES_DOTS : series->style;
}

static void write_series(FILE *stream, const ChartFrame *frame, const DocSeries *series, size_t colour) {
    size_t count;
    DocPoint *points = chart_thin(series, &frame->x, SLICES, &count);
    DocSeriesStyle style = drawn_style(series);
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

// "STEP,Y STEP,Y ...", where a step is the distance from the x before, in thousandths.
static void write_points(const Html *html, const ChartFrame *frame, const DocSeries *series) {
    size_t count = series->points.count;
    DocPoint *thinned =
        count > html->limit ? chart_thin(series, &frame->x, html->limit / 2 + 1, &count) : NULL;
    const DocPoint *points = thinned ? thinned : series->points.items;
    double before = 0;
    for (size_t i = 0; i < count; i++) {
        double x = round(points[i].x * 1000);
        fprintf(html->stream, "%.0f,%.4g ", x - before, points[i].y);
        before = x;
    }
    free(thinned);
}

static const char *axis_kind(DocType type) {
    return type == DOC_SECONDS                            ? "seconds"
           : type == DOC_BYTES || type == DOC_BYTES_DELTA ? "bytes"
                                                          : "number";
}

static void start_figure(FILE *stream, const DocNode *chart) {
    int zone = chart->axes.zone_seconds;
    fprintf(stream, "<figure class=chart data-x=%s data-y=%s", axis_kind(chart->axes.x),
            axis_kind(chart->axes.y));
    if (isfinite(chart->axes.date)) {
        fprintf(stream, " data-clock=%.3f data-zone=UTC", chart->axes.date + zone);
        if (zone) fprintf(stream, "%c%02d:%02d", zone < 0 ? '-' : '+', abs(zone) / 3600, abs(zone) / 60 % 60);
    }
    fputc('>', stream);
}

void html_chart(const Html *html, const DocNode *chart) {
    ChartFrame frame = chart_frame(chart, X_INTERVALS, Y_INTERVALS);
    size_t index = 0;
    start_figure(html->stream, chart);
    fprintf(html->stream, "<svg viewBox='0 0 %d %d' role=img aria-label='", WIDTH, HEIGHT);
    html_value(html, doc_text(chart->label));
    fputs("'>", html->stream);
    write_axes(html->stream, &frame);
    FOR_EACH_SHOWN (series, chart) write_series(html->stream, &frame, series->series, index++ % COLOURS);
    fputs("</svg><figcaption>", html->stream);
    index = 0;
    FOR_EACH_SHOWN (series, chart) {
        fprintf(html->stream, "<span class='%s colour%zu' data-points='",
                STYLE_CLASSES[drawn_style(series->series)], index++ % COLOURS);
        write_points(html, &frame, series->series);
        fputs("'>", html->stream);
        html_value(html, doc_text(series->label));
        fputs("</span> ", html->stream);
    }
    fputs("</figcaption></figure>\n", html->stream);
}
