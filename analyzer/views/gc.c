#include "analyzer/views/gc.h"

#include "analyzer/views/gc_pauses.h"
#include "analyzer/views/gc_sizing.h"
#include "analyzer/views/readable.h"

#include <string.h>

static DocValue total_value(double bytes) {
    return isnan(bytes) ? doc_null() : doc_bytes((uint64_t)fmin(bytes, 0x1p63));
}

static DocValue label_value(const GcLabel *label) {
    return doc_text(label->text[0] ? label->text : NULL);
}

// Scripts get every key, and people only what is known.
static void add_known(DocNode *parent, const char *key, const char *label, DocValue value) {
    doc_field(parent, key, value.type == DOC_NULL ? NULL : label, value);
}

static void add_script_figures(DocNode *section, const GcSummary *summary) {
    const struct {
        const char *key;
        DocValue value;
    } figures[] = {
        {"collector", label_value(&summary->collector)},
        {"jvm_version", label_value(&summary->run.jvm.version)},
        {"runs", doc_count(summary->runs)},
        {"elapsed_s", doc_seconds(summary->elapsed)},
        {"throughput", doc_fraction(summary->throughput)},
        {"pauses", doc_count(summary->pauses)},
        {"full_gcs", doc_count(summary->full_gcs)},
        {"pause_total_s", doc_seconds(summary->pause_total)},
        {"pause_max_s", doc_seconds(summary->pause_max)},
        {"pause_p50_s", doc_seconds(summary->pause_p50)},
        {"pause_p90_s", doc_seconds(summary->pause_p90)},
        {"pause_p99_s", doc_seconds(summary->pause_p99)},
        {"pause_p999_s", doc_seconds(summary->pause_p999)},
        {"concurrent_cycles", doc_count(summary->concurrent_cycles)},
        {"stalls", doc_count(summary->stalls)},
        {"stall_total_s", doc_seconds(summary->stall_total)},
        {"allocated", total_value(summary->allocated)},
        {"allocated_more", doc_boolean(summary->allocated_more)},
        {"allocation_rate", doc_rate(summary->allocation_rate)},
        {"promoted", total_value(summary->promoted)},
        {"promotion_rate", doc_rate(summary->promotion_rate)},
        {"heap_max", doc_known_bytes(summary->run.heap_max)},
        {"survival", doc_fraction(summary->run.survival)},
        {"ends_in_thrash", doc_boolean(summary->run.ends_in_thrash)},
        {"ends_exhausted", doc_boolean(summary->run.ends_exhausted)},
        {"unknown_lines", doc_count(summary->notes.unknown_lines.count)},
        {"missing_collections", doc_count(summary->notes.missing.count)},
    };
    for (size_t i = 0; i < COUNT_OF(figures); i++) doc_field(section, figures[i].key, NULL, figures[i].value);
}

static void add_flow(DocNode *section, const char *label, double total, double rate) {
    if (isnan(total)) return;
    ShortText size = text_bytes(total_value(total).as.natural), room;
    if (isnan(rate))
        doc_field_format(section, NULL, label, "%s", size.text);
    else
        doc_field_format(section, NULL, label, "%s, at %s", size.text,
                         value_for_people(doc_rate(rate), &room));
}

static void add_floor_line(DocNode *section, const GcTrend *floor) {
    static const char *const shapes[] = {[GC_SHAPE_UNKNOWN] = "with no clear trend",
                                         [GC_SHAPE_PLATEAU] = "level",
                                         [GC_SHAPE_CLIMB] = "climbing",
                                         [GC_SHAPE_SPIKE] = "after a late spike"};
    const char *label = "Live floor", *bound = floor->final.exact ? "" : "at most ",
               *shape = shapes[floor->shape];
    double drift = fabs((double)(floor->end - floor->plateau_start.bytes));
    if (floor->shape == GC_SHAPE_PLATEAU &&
        (floor->recoveries > 0 || drift > 0.15 * (double)floor->end + (2 << 20)))
        shape = "not rising";
    if (floor->shape == GC_SHAPE_UNKNOWN && floor->later_measured < 3)
        shape = "measured too seldom to tell a trend";
    if (floor->end == GC_UNKNOWN)
        doc_field_format(section, NULL, label, "unknown: the old generation was never collected");
    else if (floor->limit == GC_UNKNOWN)
        doc_field_format(section, NULL, label, "%s%s, %s", bound, text_bytes((uint64_t)floor->end).text,
                         shape);
    else
        doc_field_format(section, NULL, label, "%s%s of %s, %s", bound, text_bytes((uint64_t)floor->end).text,
                         text_bytes((uint64_t)floor->limit).text, shape);
}

static void add_people_figures(DocNode *section, const GcSummary *summary) {
    const GcRun *run = &summary->run;
    doc_field(section, NULL, "Collector", label_value(&summary->collector));
    add_known(section, NULL, "JVM", label_value(&run->jvm.version));
    if (summary->runs > 1)
        doc_field_format(section, NULL, "JVM runs", "%s; the floor and the charts are of run %s",
                         text_count(summary->runs).text, text_count((uint64_t)run->number).text);
    add_known(section, NULL, "Elapsed", doc_seconds(summary->elapsed));
    // Rounded down, so that only a run without pauses reads 100%.
    if (!isnan(summary->throughput))
        doc_field_format(section, NULL, "Throughput", "%.2f%%", floor(summary->throughput * 1e4) / 100);
    if (summary->pauses == 0) {
        doc_field_format(section, NULL, "Pauses", "none in the log%s",
                         strcmp(summary->collector.text, "zgc") == 0 ? "; ZGC logs them only with -Xlog:gc*"
                                                                     : "");
    } else {
        doc_field_format(section, NULL, "Pauses", "%s (%s full), %s in all", text_count(summary->pauses).text,
                         text_count(summary->full_gcs).text, text_duration(summary->pause_total).text);
        doc_field_format(section, NULL, "Pause time", "median %s, p90 %s, p99 %s, max %s",
                         text_duration(summary->pause_p50).text, text_duration(summary->pause_p90).text,
                         text_duration(summary->pause_p99).text, text_duration(summary->pause_max).text);
    }
    if (summary->concurrent_cycles > 0)
        doc_field_format(section, NULL, "Concurrent cycles", "%s",
                         text_count(summary->concurrent_cycles).text);
    add_flow(section, summary->allocated_more ? "Allocated at least" : "Allocated", summary->allocated,
             summary->allocation_rate);
    add_flow(section, "Promoted", summary->promoted, summary->promotion_rate);
    if (run->timed && run->floor.startup.bytes != GC_UNKNOWN)
        doc_field_format(section, NULL, "Start-up", "about %s in the first %s",
                         text_bytes((uint64_t)run->floor.startup.bytes).text,
                         text_duration(run->floor.startup.time).text);
    add_floor_line(section, &run->floor);
    if (run->floor.time_left > 0) doc_field(section, NULL, "Heap full in", doc_seconds(run->floor.time_left));
}

static void add_trend(DocNode *parent, const char *key, const GcTrend *trend, bool timed) {
    DocNode *section = doc_section(parent, key, NULL);
    doc_field(section, "shape", NULL, doc_text(gc_shape_name(trend->shape)));
    doc_field(section, "base", NULL, doc_known_bytes(trend->base));
    doc_field(section, "end", NULL, doc_known_bytes(trend->end));
    doc_field(section, "end_is_exact", NULL, doc_boolean(trend->final.exact));
    doc_field(section, "startup", NULL, doc_known_bytes(trend->startup.bytes));
    doc_field(section, "startup_most", NULL, doc_known_bytes(trend->startup_most));
    doc_field(section, "startup_s", NULL, doc_seconds(timed ? trend->startup.time : NAN));
    doc_field(section, "later_survival", NULL, doc_fraction(trend->later_survival));
    doc_field(section, "peak", NULL, doc_known_bytes(trend->peak));
    doc_field(section, "limit", NULL, doc_known_bytes(trend->limit));
    doc_field(section, "slope", NULL, doc_real(trend->slope));
    doc_field(section, "fit", NULL, doc_fraction(trend->fit));
    doc_field(section, "rise_share", NULL, doc_fraction(trend->rise_share));
    doc_field(section, "rise_survival", NULL, doc_fraction(trend->rise_survival));
    doc_field(section, "recoveries", NULL, doc_count(trend->recoveries));
    doc_field(section, "time_left_s", NULL, doc_seconds(trend->time_left));
    DocNode *points =
        DOC_TABLE(section, "points", NULL, {"time_s", NULL}, {"bytes", NULL}, {"measured", NULL});
    for (const GcPoint *point = trend->points; point < trend->points + trend->count; point++)
        DOC_ROW(points, doc_seconds(timed ? point->time : NAN), doc_known_bytes(point->bytes),
                doc_boolean(point->measured));
}

static void add_level_series(DocNode *chart, const char *label, const GcTrend *trend) {
    if (trend->count == 0) return;
    DocNode *series = doc_series(chart, label, SERIES_LINE);
    for (size_t i = 0; i < trend->count; i++)
        doc_point(series, trend->points[i].time, (double)trend->points[i].bytes);
    if (trend->shape != GC_SHAPE_CLIMB || isnan(trend->slope)) return;
    DocNode *line = doc_series(chart, "trend", SERIES_DASHED);
    doc_point(line, trend->line[0].time, (double)trend->line[0].bytes);
    doc_point(line, trend->line[1].time, (double)trend->line[1].bytes);
}

static DocNode *start_chart(DocNode *section, const char *label, const GcRun *run, DocType y_type) {
    DocNode *chart = doc_chart(section, label, run->timed ? DOC_SECONDS : DOC_COUNT, y_type);
    if (run->timed) doc_chart_dates(chart, run->start_date - run->start, (int)run->jvm.zone);
    return chart;
}

static void add_charts(DocNode *section, const GcSummary *summary) {
    const GcRun *run = &summary->run;
    if (run->sample_count < 2) return;
    const GcSample *end = run->samples + run->sample_count;
    if (summary->heap.peak != GC_UNKNOWN) {
        DocNode *heap = start_chart(section, run->timed ? "Heap" : "Heap, by collection", run, DOC_BYTES);
        DocNode *before = doc_series(heap, "before GC", SERIES_DOTS),
                *after = doc_series(heap, "after GC", SERIES_DOTS);
        for (const GcSample *sample = run->samples; sample < end; sample++) {
            if (sample->heap_before != GC_UNKNOWN)
                doc_point(before, sample->time, (double)sample->heap_before);
            if (sample->heap_after != GC_UNKNOWN) doc_point(after, sample->time, (double)sample->heap_after);
        }
        add_level_series(heap, "live floor", &run->floor);
    }
    if (run->metaspace_exhausted && run->metaspace.count > 1)
        add_level_series(start_chart(section, "Metaspace", run, DOC_BYTES), "in use", &run->metaspace);
    if (summary->pauses == 0) return;
    DocNode *pauses = doc_series(start_chart(section, "Pauses", run, DOC_SECONDS), "longest", SERIES_BARS);
    for (const GcSample *sample = run->samples; sample < end; sample++)
        if (sample->pause_max > 0) doc_point(pauses, sample->time, sample->pause_max);
}

static void add_finding(DocNode *list, const GcFinding *finding, uint64_t runs, bool has_dump) {
    static const DocTone tones[] = {
        [GC_NOTE] = TONE_PLAIN, [GC_WARNING] = TONE_WARN, [GC_CRITICAL] = TONE_BAD};
    DocNode *item = doc_item(list, tones[finding->severity], "%s", finding->title);
    Arena arena = {0};
    const char *date = isnan(finding->date) ? NULL : readable_instant((int64_t)finding->date, 0, &arena);
    doc_field(item, "kind", NULL, doc_text(finding->kind));
    doc_field(item, "title", NULL, doc_text(finding->title));
    doc_field(item, "severity", NULL, doc_text(gc_severity_name(finding->severity)));
    doc_field(item, "count", NULL, doc_count(finding->count));
    doc_field(item, "run", NULL, doc_integer(finding->run));
    doc_field(item, "time_s", NULL, doc_seconds(finding->time));
    doc_field(item, "date", NULL, doc_text(date));
    if (!isnan(finding->time))
        doc_label(item, "%s, from %s%s%s%s%s", finding->title, text_duration(finding->time).text,
                  runs > 1 ? " into run " : "", runs > 1 ? text_count((uint64_t)finding->run).text : "",
                  date ? ", at " : "", date ? date : "");
    arena_destroy(&arena);
    doc_paragraph(item, "evidence", "%s", finding->evidence);
    // Beside a dump, the verdict has taken the place of the advice to get one.
    if (has_dump && strstr(finding->advice, "heapsift analyze"))
        doc_field(item, "advice", NULL, doc_text(finding->advice));
    else
        doc_paragraph(item, "advice", "%s", finding->advice);
}

static void add_note(DocNode *list, const GcSkipped *skipped, const char *what) {
    if (skipped->count == 0) return;

    doc_bullet(list, "%s: %s (%s%s%s%s).", what, text_count(skipped->count).text,
               skipped->count > 1 ? "the first is " : "", skipped->path, skipped->line ? ", line " : "",
               skipped->line ? text_count(skipped->line).text : "");
}

void view_gc_notes(DocNode *section, const GcReadNotes *notes) {
    DocNode *list = doc_list(section, "notes", "Not counted");
    add_note(list, &notes->unknown_lines, "GC lines that are cut off or were not understood");
    add_note(list, &notes->missing, "Collections that the JVM numbered and the log lacks");
    add_note(list, &notes->late_starts, "Files before which a part of the run is missing");
    add_note(list, &notes->misplaced, "Collections out of order, which may split a run in two");
    add_note(list, &notes->empty_files, "Files without GC events");
    add_note(list, &notes->truncated_files, "Files whose end is missing");
    add_note(list, &notes->recordings, "Flight recordings, since a GC log was given too");
}

// What is too little for a finding may still keep the log from being called sound, and shapes the sizing.
static void add_outlook(DocNode *section, const GcSummary *summary) {
    const double least_throughput = 0.9;
    const GcReadNotes *notes = &summary->notes;
    const GcRun *run = &summary->run;
    const GcTrend *floor = &run->floor;
    bool may_rise = floor->shape == GC_SHAPE_UNKNOWN && floor->final.exact &&
                    floor->startup.bytes != GC_UNKNOWN &&
                    floor->later_rise > 0.1 * (double)floor->end + (2 << 20);
    if (run->ends_exhausted)
        doc_headline(section, NULL, TONE_WARN,
                     "The log ends with a full collection straight after another, as before an "
                     "`OutOfMemoryError`.");
    else if (floor->shape == GC_SHAPE_CLIMB || floor->shape == GC_SHAPE_SPIKE)
        doc_headline(section, NULL, TONE_PLAIN,
                     "The floor rose from about %s to %s%s, and the log does not tell whether that goes on.",
                     text_bytes((uint64_t)floor->base).text, floor->final.exact ? "" : "at most ",
                     text_bytes((uint64_t)floor->end).text);
    else if (may_rise)
        doc_headline(
            section, NULL, TONE_PLAIN,
            "The floor gained about %s after start-up, and the log does not tell whether that goes on.",
            text_bytes((uint64_t)floor->later_rise).text);
    else if (summary->throughput < least_throughput)
        doc_headline(section, NULL, TONE_PLAIN, "Pauses took %s of the time. Nothing else stands out.",
                     text_percent(1 - summary->throughput).text);
    else if (notes->unknown_lines.count + notes->missing.count + notes->truncated_files.count > 0)
        doc_headline(section, NULL, TONE_WARN,
                     "Parts of the log were not counted. The rest shows no sign of trouble.");
    else
        doc_headline(section, NULL, TONE_GOOD, "The log shows no sign of trouble.");
}

void view_gc(DocNode *section, const GcSummary *summary, bool has_dump) {
    add_script_figures(section, summary);
    add_people_figures(section, summary);
    DocNode *findings = doc_list(section, "findings", "Findings");
    for (size_t i = 0; i < summary->finding_count; i++)
        add_finding(findings, &summary->findings[i], summary->runs, has_dump);
    if (summary->finding_count == 0) add_outlook(section, summary);
    add_charts(section, summary);
    add_trend(section, "floor", &summary->run.floor, summary->run.timed);
    add_trend(section, "metaspace_floor", &summary->run.metaspace, summary->run.timed);
    view_gc_notes(section, &summary->notes);
}

void view_gc_briefly(DocNode *section, const GcSummary *summary) {
    Arena arena = {0};
    const char *titles = "";
    for (const GcFinding *finding = summary->findings; finding < summary->findings + summary->finding_count;
         finding++)
        if (finding->severity >= GC_WARNING) titles = arena_format(&arena, "%s%s. ", titles, finding->title);
    doc_paragraph(section, NULL, "%s`heapsift gc` gives the %s's figures and findings.", titles,
                  summary->run.is_recorded ? "recording" : "log");
    view_gc_notes(section, &summary->notes);
    arena_destroy(&arena);
}

void view_gc_tables(DocNode *section, const GcSummary *summary, uint64_t top) {
    view_gc_sizing(section, summary);
    view_gc_pauses(section, summary, top);
    const struct {
        const char *name;
        GcSpaceFigures figures;
    } spaces[] = {{"heap", summary->heap},
                  {"young", summary->young},
                  {"old", summary->old},
                  {"humongous", summary->humongous},
                  {"metaspace", summary->metaspace}};
    DocNode *table =
        DOC_TABLE(section, "spaces", summary->heap.peak == GC_UNKNOWN ? NULL : "Spaces", {"peak", "Peak"},
                  {"peak_after_gc", "Peak after GC"}, {"capacity", "Largest size"}, {"space", "Space"});
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        GcSpaceFigures figures = spaces[i].figures;
        if (figures.peak > 0)
            DOC_ROW(table, doc_known_bytes(figures.peak), doc_known_bytes(figures.peak_after),
                    doc_known_bytes(figures.capacity), doc_text(spaces[i].name));
    }
}
