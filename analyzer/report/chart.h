// The geometry that the terminal's and the page's charts share.
#pragma once

#include "analyzer/report/node.h"

typedef struct {
    DocType type;
    double low, high;
    double step; // Ticks stand at its multiples, which are round numbers in the axis's unit.
} ChartAxis;

typedef struct {
    ChartAxis x, y;
} ChartFrame;

// The y axis includes zero and ends on a tick. Each axis gets at most that many intervals.
ChartFrame chart_frame(const DocNode *chart, unsigned x_intervals, unsigned y_intervals);

// From 0 at the axis's low end to 1 at its high end.
double chart_position(const ChartAxis *axis, double value);

// Fills `ticks`, which has room for one more than the axis's intervals, and returns their count.
size_t chart_ticks(const ChartAxis *axis, double *ticks, size_t room);
ShortText chart_tick_label(const ChartAxis *axis, double value);

// The lowest and the highest point of each of `slices` vertical slices, in the order of x, in an array of at
// most 2 * slices points that the caller frees.
DocPoint *chart_thin(const DocSeries *series, const ChartAxis *x, size_t slices, size_t *count);
