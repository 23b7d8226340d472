// A level's points in the order of time, and where in the run each lies.
#pragma once

#include "analyzer/gclog/summary.h"

// A smaller change may be no more than rounding to whole megabytes.
#define GC_LEAST_RISE (2 << 20)

typedef struct {
    GcPoint *items;
    size_t count;
} GcPoints;

// A part of the run as a line from 0 to 1.
typedef struct {
    GcPoint from, to;
} GcAxis;

// The mean of the point's share of the time and its share of the allocation. Neither clock will do alone:
// collections stretch time as the heap fills, and an idle JVM allocates nothing.
double gc_axis_place(const GcAxis *axis, GcPoint point);

// The level below which the points never fall again. It only rises, and one high point does not move it.
// This and the two below need at least one point.
GcPoints gc_points_envelope(GcPoints points, Arena *arena);
// Each may lie between two points.
GcPoint gc_points_at_place(GcPoints envelope, const GcAxis *axis, double wanted);
GcPoint gc_points_at_level(GcPoints envelope, double wanted);
