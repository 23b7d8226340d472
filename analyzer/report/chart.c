#include "analyzer/report/chart.h"

#include <stdio.h>

typedef struct {
    double size;
    const char *name;
} Unit;

static Unit unit_for(DocType type, double size) {
    static const Unit TIMES[] = {{86400, " d"}, {3600, " h"}, {60, " min"}, {1, " s"}, {0.001, " ms"}};
    static const Unit SIZES[] = {
        {0x1p40, " TB"}, {0x1p30, " GB"}, {0x1p20, " MB"}, {0x1p10, " KB"}, {1, " B"}};
    if (type == DOC_FRACTION) return (Unit){0.01, "%"};
    bool is_size = type == DOC_BYTES || type == DOC_BYTES_DELTA || type == DOC_RATE;
    if (!is_size && type != DOC_SECONDS) return (Unit){1, ""};
    const Unit *units = is_size ? SIZES : TIMES,
               *smallest = units + (is_size ? COUNT_OF(SIZES) : COUNT_OF(TIMES)) - 1;
    while (units < smallest && size < 2 * units->size) units++;
    return *units;
}

static Unit axis_unit(const ChartAxis *axis) {
    return unit_for(axis->type, axis->high - axis->low);
}

static void choose_step(ChartAxis *axis, unsigned intervals) {
    if (axis->high <= axis->low) axis->high = axis->low + fmax(1, fabs(axis->low));
    double unit = axis_unit(axis).size, least = (axis->high - axis->low) / unit / intervals;
    double power = pow(10, floor(log10(least))), leading = least / power;
    axis->step = unit * power *
                 (leading <= 1     ? 1
                  : leading <= 2   ? 2
                  : leading <= 2.5 ? 2.5
                  : leading <= 5   ? 5
                                   : 10);
}

ChartFrame chart_frame(const DocNode *chart, unsigned x_intervals, unsigned y_intervals) {
    ChartAxis x = {.type = chart->axes.x, .low = INFINITY, .high = -INFINITY}, y = {.type = chart->axes.y};
    FOR_EACH_SHOWN (series, chart) {
        for (size_t i = 0; i < series->series->points.count; i++) {
            DocPoint point = series->series->points.items[i];
            x.low = MIN(x.low, point.x);
            x.high = MAX(x.high, point.x);
            y.low = MIN(y.low, point.y);
            y.high = MAX(y.high, point.y);
        }
    }
    // A run that was watched from its start is drawn from zero, so that its charts line up.
    if (x.low > 0 && x.low < x.high / 3) x.low = 0;
    choose_step(&x, x_intervals);
    choose_step(&y, y_intervals);
    y.low = floor(y.low / y.step) * y.step;
    y.high = ceil(y.high / y.step - 1e-9) * y.step;
    return (ChartFrame){x, y};
}

double chart_position(const ChartAxis *axis, double value) {
    return fmin(fmax((value - axis->low) / (axis->high - axis->low), 0), 1);
}

size_t chart_ticks(const ChartAxis *axis, double *ticks, size_t room) {
    double first = ceil(axis->low / axis->step - 1e-9);
    size_t count = 0;
    for (; count < room; count++) {
        ticks[count] = (first + (double)count) * axis->step;
        if (ticks[count] > axis->high + axis->step * 1e-9) break;
    }
    return count;
}

ShortText chart_tick_label(const ChartAxis *axis, double value) {
    Unit unit = axis_unit(axis);
    ShortText label = {"0"};
    if (value != 0)
        snprintf(label.text, sizeof label.text, "%.7g%s%s", value / unit.size, unit.name,
                 axis->type == DOC_RATE ? "/s" : "");
    return label;
}

DocPoint *chart_thin(const DocSeries *series, const ChartAxis *x, size_t slices, size_t *count) {
    struct {
        const DocPoint *low, *high;
    } *extremes = memory_new(slices, sizeof *extremes);
    for (size_t i = 0; i < series->points.count; i++) {
        const DocPoint *point = &series->points.items[i];
        size_t slice = (size_t)(chart_position(x, point->x) * (double)(slices - 1));
        if (!extremes[slice].low || point->y < extremes[slice].low->y) extremes[slice].low = point;
        if (!extremes[slice].high || point->y > extremes[slice].high->y) extremes[slice].high = point;
    }
    DocPoint *points = memory_new(2 * slices, sizeof *points);
    *count = 0;
    for (size_t i = 0; i < slices; i++) {
        const DocPoint *low = extremes[i].low, *high = extremes[i].high;
        if (low) points[(*count)++] = *MIN(low, high);
        if (low != high) points[(*count)++] = *MAX(low, high);
    }
    free(extremes);
    return points;
}
