#include "analyzer/evidence/native_memory.h"

#include "analyzer/evidence/fields.h"

enum { LONGEST_CATEGORY = 40 };

// A figure, and what it was at the baseline if the report is a diff.
typedef struct {
    uint64_t now, before;
    bool has_change;
} Figure;

static bool scan_figure(GcText line, const char *label, Figure *figure) {
    if (!gc_scan_past(&line, label) || !field_size(&line, &figure->now)) return false;
    line = field_trim(line);
    bool has_fallen = gc_scan(&line, "-");
    uint64_t change = 0;
    figure->has_change = (has_fallen || gc_scan(&line, "+")) && field_size(&line, &change);
    figure->before = has_fallen ? figure->now + change : figure->now - MIN(change, figure->now);
    return true;
}

static void mark(LevelPoint *point, const NativeSummary *summary, Figure figure) {
    if (!point) return;
    point->has_baseline = summary->is_diff;
    point->baseline = figure.before;
}

static void add(const NativeSummary *summary, Report *report, Level level, Figure figure) {
    mark(report_add(report, level, figure.now), summary, figure);
}

static void take_category(NativeSummary *summary, Report *report, GcText line) {
    GcText rest = line;
    Figure reserved, committed;
    if (!gc_scan_past(&rest, "(reserved=") || !scan_figure(line, "reserved=", &reserved) ||
        !scan_figure(line, "committed=", &committed))
        return;
    GcText label = field_trim((GcText){line.at, rest.at - strlen("(reserved=")});
    if (gc_text_length(label) == 0 || gc_text_length(label) > LONGEST_CATEGORY) return;
    char name[LONGEST_CATEGORY + 1] = "";
    memcpy(name, label.at, gc_text_length(label));
    summary->is_diff |= committed.has_change || reserved.has_change;
    mark(measurements_add_category(report->into, name, NAN, committed.now), summary, committed);
    if (strcmp(name, CATEGORY_HEAP) != 0) return;
    add(summary, report, LEVEL_HEAP_COMMITTED, committed);
    report_source(report)->heap_reserved = reserved.now;
}

void native_summary_take(NativeSummary *summary, Report *report, GcText line) {
    Figure figure;
    summary->has_ended |= report_starts(line, "Virtual memory map:") || report_starts(line, "Details:") ||
                          report_starts(line, "[0x");
    if (summary->has_ended) return;
    if (report_starts(line, "Total:") && !summary->has_total && scan_figure(line, "committed=", &figure)) {
        summary->has_total = true;
        summary->is_diff = figure.has_change;
        add(summary, report, LEVEL_TRACKED, figure);
    } else if (!summary->has_total) {
        return;
    } else if (gc_scan(&line, "-")) {
        take_category(summary, report, line);
    } else if (report_starts(line, "(classes #") && scan_figure(line, "#", &figure)) {
        add(summary, report, LEVEL_CLASSES, figure);
    } else if (report_starts(line, "(thread") && scan_figure(line, "#", &figure)) {
        add(summary, report, LEVEL_THREADS, figure);
    } else if (gc_scan(&line, "(") && report_starts(field_trim(line), "used=") &&
               scan_figure(line, "used=", &figure)) {
        summary->metaspace += figure.now;
        summary->metaspace_before += figure.before;
    }
}

void native_summary_end(const NativeSummary *summary, Report *report) {
    if (summary->metaspace > 0)
        add(summary, report, LEVEL_METASPACE,
            (Figure){.now = summary->metaspace, .before = summary->metaspace_before});
}

static bool begins(GcText line, const void *open) {
    const NativeSummary *summary = open;
    return report_is(line, "Native Memory Tracking:") ||
           report_starts(line, "Native memory tracking is not enabled") ||
           (report_starts(line, "Total:") && report_has(line, "reserved=") &&
            (!summary || summary->has_total));
}

static void take(Report *report, GcText line) {
    native_summary_take(report->state, report, line);
}

static void end(Report *report) {
    const NativeSummary *summary = report->state;
    native_summary_end(summary, report);
    if (!summary->has_total)
        report_source(report)->set_aside =
            "it has no figures; the JVM needs `-XX:NativeMemoryTracking=summary`";
}

const ReportFormat NATIVE_MEMORY_FORMAT = {
    SOURCE_NATIVE_MEMORY, sizeof(NativeSummary), begins, take, end, NULL, false};
