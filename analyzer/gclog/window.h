// A stretch of a log, between two moments as a user types them.
#pragma once

#include "analyzer/gclog/read.h"

typedef enum {
    GC_MOMENT_OPEN,
    GC_MOMENT_UPTIME,
    GC_MOMENT_DATE,
    GC_MOMENT_LOCAL_DATE, // In the log's own time zone.
} GcMomentKind;

typedef struct {
    GcMomentKind kind;
    double seconds;
} GcMoment;

// All zero is the whole log.
typedef struct {
    GcMoment from, to;
} GcWindow;

// Each is NULL, an uptime such as "10m", or a date such as "2026-03-01", "2026-03-01 14:00" or
// "2026-03-01T14:00:30.5+01:00". A day alone, given as `to`, includes that day.
bool gc_window_parse(const char *from, const char *to, GcWindow *window, Error *error);

// Reads as gc_read does, and passes on the events that start inside the window. Fails if there are none.
bool gc_read_window(const char *const *paths, size_t count, GcWindow window, GcSink sink, GcReadNotes *notes,
                    Error *error);
