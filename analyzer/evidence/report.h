// What the readers of the JDK's and the kernel's text reports share. Each is a row of functions, which
// reports.c feeds line by line. A report lasts until the next one begins.
#pragma once

#include "analyzer/evidence/samples.h"
#include "analyzer/gclog/scan.h"
#include "analyzer/knowledge/knowledge.h"

typedef struct {
    Measurements *into;
    const Knowledge *knowledge;
    Garbage garbage; // as a stamp or an echoed command says
    bool is_from_jcmd;
    void *state;         // of the open report; it starts as zeros
    const char *refusal; // A reader sets this if the input is past one of its limits.
} Report;

typedef struct {
    SourceKind kind;
    size_t state_size;
    // `open` is the state of a report of this format that the line may belong to, or NULL. Lines come without
    // the space around them.
    bool (*begins)(GcText line, const void *open);
    void (*take)(Report *report, GcText line); // the first line too
    void (*end)(Report *report);               // may be NULL
    // It quotes other reports, so only its own last line, a stamp or another of its kind ends it.
    const char *last_line;
    bool ends_at_a_date; // or at jcmd's line with the pid
} ReportFormat;

extern const ReportFormat HISTOGRAM_FORMAT, NATIVE_MEMORY_FORMAT, CRASH_LOG_FORMAT, THREAD_DUMP_FORMAT,
    FLAGS_FORMAT, STATUS_FORMAT, MEMORY_MAP_FORMAT, CGROUP_FORMAT;

static inline Source *report_source(const Report *report) {
    return &report->into->sources.items[measurements_source(report->into)];
}

static inline LevelPoint *report_add(const Report *report, Level level, uint64_t value) {
    return measurements_add(report->into, level, NAN, value);
}

static inline bool report_starts(GcText line, const char *literal) {
    return gc_scan(&line, literal);
}

static inline bool report_has(GcText line, const char *literal) {
    return gc_scan_past(&line, literal);
}

static inline bool report_is(GcText line, const char *literal) {
    return gc_scan(&line, literal) && line.at == line.end;
}
