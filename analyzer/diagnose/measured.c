#include "analyzer/diagnose/measured.h"

#include <math.h>

ShortText measured_amount_text(double amount, bool is_count) {
    uint64_t whole = (uint64_t)fmin(fmax(amount + 0.5, 0), 0x1p62);
    return is_count ? text_count(whole) : text_bytes(whole);
}

const char *measured_text(const Measured *measured, const char *verb, Arena *arena) {
    static const char *const POINTS[SOURCE_KIND_COUNT] = {[SOURCE_HISTOGRAM] = "histograms",
                                                          [SOURCE_NATIVE_MEMORY] = "native memory summaries",
                                                          [SOURCE_THREAD_DUMP] = "thread dumps",
                                                          [SOURCE_CRASH_LOG] = "collections"};
    const Trend *trend = &measured->trend;
    bool is_timed = trend->seconds > 0;
    return arena_format(arena, "In %s %s%s%s, %s %s from %s to %s%s", text_count(trend->count).text,
                        POINTS[trend->kind] ? POINTS[trend->kind] : "samples", is_timed ? " over " : "",
                        is_timed ? text_duration(trend->seconds).text : "", measured->what, verb,
                        measured_amount_text(trend->first, measured->is_count).text,
                        measured_amount_text(trend->last, measured->is_count).text,
                        measured->held ? arena_format(arena, ", and in the dump this holds %s of them",
                                                      text_count(measured->held).text)
                                       : "");
}

const char *measured_rate_text(double rate, bool is_count, Arena *arena) {
    bool is_slow = rate * 60 < (is_count ? 10 : 1 << 20);
    return arena_format(arena, "%s %s", measured_amount_text(rate * (is_slow ? 3600 : 60), is_count).text,
                        is_slow ? "an hour" : "a minute");
}
