#include "analyzer/gclog/window.h"

#include "analyzer/gclog/scan.h"
#include "base/parse.h"
#include "base/stream.h"
#include "base/text.h"

#include <ctype.h>
#include <stdio.h>

enum { DAY_LENGTH = sizeof "2026-03-01" - 1, MINUTE_LENGTH = sizeof "2026-03-01T14:00" - 1 };

typedef struct {
    GcWindow window;
    GcSink sink;
    uint64_t passed, placed;
    double last_time;
} Filter;

static bool parse_date(const char *text, bool is_end, GcMoment *moment) {
    char whole[64];
    size_t length = strlen(text);
    if (length == DAY_LENGTH)
        snprintf(whole, sizeof whole, "%sT%s", text, is_end ? "24:00:00" : "00:00:00");
    else if (length >= MINUTE_LENGTH && length < sizeof whole - sizeof ":00")
        snprintf(whole, sizeof whole, "%.*s%s%s", MINUTE_LENGTH, text,
                 text[MINUTE_LENGTH] == ':' ? "" : ":00", text + MINUTE_LENGTH);
    else
        return false;
    for (char *c = whole; *c; c++) *c = (char)toupper((unsigned char)*c);
    if (whole[DAY_LENGTH] == ' ') whole[DAY_LENGTH] = 'T';
    GcText rest = {whole, whole + strlen(whole)};
    moment->kind = strpbrk(whole + DAY_LENGTH, "+-Z") ? GC_MOMENT_DATE : GC_MOMENT_LOCAL_DATE;
    return gc_scan_date(&rest, &moment->seconds) && rest.at == rest.end;
}

static bool parse_moment(const char *text, bool is_end, GcMoment *moment, Error *error) {
    *moment = (GcMoment){text ? GC_MOMENT_UPTIME : GC_MOMENT_OPEN, 0};
    return !text || parse_seconds(text, &moment->seconds) || parse_date(text, is_end, moment) ||
           error_input(error,
                       "--%s takes an uptime such as 90s or 2h, or a date such as 2026-03-01T14:00, not '%s'",
                       is_end ? "to" : "from", text);
}

bool gc_window_parse(const char *from, const char *to, GcWindow *window, Error *error) {
    if (!parse_moment(from, false, &window->from, error) || !parse_moment(to, true, &window->to, error))
        return false;
    return window->from.kind != window->to.kind || window->from.seconds <= window->to.seconds ||
           error_input(error, "--from %s is later than --to %s", from, to);
}

// How long after the moment the event starts, or NAN if the log does not tell.
static double time_after(GcMoment moment, const GcEvent *event, const GcJvm *jvm) {
    switch (moment.kind) {
    case GC_MOMENT_UPTIME: return event->time - moment.seconds;
    case GC_MOMENT_DATE: return event->date - moment.seconds;
    case GC_MOMENT_LOCAL_DATE: return event->date + (double)jvm->zone - moment.seconds;
    default: return 0;
    }
}

static void filter_event(void *context, const GcEvent *event, const GcJvm *jvm) {
    Filter *filter = context;
    double after_start = time_after(filter->window.from, event, jvm),
           after_end = time_after(filter->window.to, event, jvm);
    filter->placed += !isnan(after_start + after_end);
    filter->last_time = fmax(filter->last_time, event->time);
    if (!(after_start >= 0 && after_end <= 0) || (event->kind == GC_EXIT && filter->passed == 0)) return;
    filter->passed++;
    filter->sink.accept(filter->sink.context, event, jvm);
}

bool gc_read_window(const char *const *paths, size_t count, GcWindow window, GcSink sink, GcReadNotes *notes,
                    Error *error) {
    if (window.from.kind == GC_MOMENT_OPEN && window.to.kind == GC_MOMENT_OPEN)
        return gc_read(paths, count, sink, notes, error);
    Filter filter = {.window = window, .sink = sink, .last_time = NAN};
    if (!gc_read(paths, count, (GcSink){filter_event, &filter}, notes, error)) return false;
    if (filter.passed > 0) return true;
    const char *name = stream_name_of(paths[0]);
    if (isnan(filter.last_time))
        return error_input(error, "%s has no times, so --from and --to cannot apply", name);
    if (filter.placed == 0)
        return error_input(error, "%s has no dates; give --from and --to as uptimes, such as 10m", name);
    return error_input(error, "%s has no collection between --from and --to; it ends at an uptime of %s",
                       name, text_duration(filter.last_time).text);
}
