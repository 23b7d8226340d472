#include "analyzer/evidence/reports.h"

#include "analyzer/evidence/fields.h"
#include "analyzer/evidence/process.h"
#include "analyzer/evidence/thread_dump.h"
#include "analyzer/gclog/blocks.h"
#include "analyzer/gclog/wrapper.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

enum { MOST_SOURCES = 200000, MOST_JSON_BYTES = 256 << 20 };

static const ReportFormat *const FORMATS[] = {&HISTOGRAM_FORMAT,   &NATIVE_MEMORY_FORMAT, &CRASH_LOG_FORMAT,
                                              &THREAD_DUMP_FORMAT, &FLAGS_FORMAT,         &STATUS_FORMAT,
                                              &MEMORY_MAP_FORMAT,  &CGROUP_FORMAT};

typedef struct {
    Report report;
    const ReportFormat *format; // of the open report, or NULL
    const char *path;
    uint64_t line;
    double file_date;
    DateKind file_date_kind;

    // What the lines so far say of the next report.
    Stamp stamp;
    DateKind date_kind;
    unsigned undated_kinds; // A bit for each SourceKind that has not yet had the stamp's date.
    bool is_stamped, has_samples;
    bool had_prefix; // The last line outside a crash log had a console's prefix or date.
    uint64_t jcmd_pid;
    const char *cgroup_file;     // whose one number may come next
    const char *own_cgroup_file; // which the file is, by its name
} Reading;

static void end_report(Reading *reading) {
    if (reading->format && reading->format->end) reading->format->end(&reading->report);
    free(reading->report.state);
    reading->report.state = NULL;
    reading->format = NULL;
}

static void begin_source(Reading *reading, SourceKind kind) {
    end_report(reading);
    Report *report = &reading->report;
    if (report->into->sources.count >= MOST_SOURCES) report->refusal = "there are more than 200,000 reports";
    Source *source = measurements_begin(report->into, kind, reading->path);
    bool is_dated = reading->undated_kinds >> kind & 1;
    reading->undated_kinds &= ~(1U << kind);
    source->date = is_dated ? reading->stamp.date : reading->file_date;
    source->date_kind = is_dated ? reading->date_kind : reading->file_date_kind;
    source->jvm = reading->stamp.jvm;
    if (!source->jvm.pid) source->jvm.pid = reading->jcmd_pid;
    report->is_from_jcmd = reading->jcmd_pid;
    report->garbage = reading->stamp.garbage;
    reading->jcmd_pid = 0;
    reading->has_samples = kind == SOURCE_SAMPLES;
    if (kind == SOURCE_HISTOGRAM) reading->stamp.garbage = GARBAGE_UNKNOWN;
}

// ---- Stamps and samples

static void take_stamp(Reading *reading, GcText line) {
    end_report(reading);
    uint64_t version = 0;
    if (!field_count(&line, &version) || version > SAMPLES_VERSION)
        reading->report.refusal = "a later release of heapsift wrote it";
    Stamp stamp = {.date = NAN};
    while (line.at < line.end) {
        GcText word = field_word(&line);
        if (gc_scan(&word, "time=")) gc_scan_decimal(&word, &stamp.date);
        if (gc_scan(&word, "started=")) gc_scan_decimal(&word, &stamp.jvm.start_date);
        if (gc_scan(&word, "pid=")) field_count(&word, &stamp.jvm.pid);
        if (gc_scan(&word, "inner_pid=")) field_count(&word, &stamp.jvm.inner_pid);
        if (gc_scan(&word, "java="))
            stamp.jvm.java_version = field_version(word, &reading->report.into->arena);
        if (gc_scan(&word, "garbage=")) stamp.garbage = report_is(word, "0") ? GARBAGE_NONE : GARBAGE_COUNTED;
    }
    reading->stamp = stamp;
    reading->date_kind = DATE_STATED;
    reading->undated_kinds = isnan(stamp.date) ? 0 : ~0U;
    reading->is_stamped = true;
    reading->has_samples = false;
}

static void take_sample(Reading *reading, GcText line) {
    Sample sample = {0};
    if (!gc_scan_decimal(&line, &sample.date)) return;
    while (line.at < line.end) {
        GcText word = field_word(&line);
        for (Level level = 0; level < LEVEL_COUNT; level++) {
            GcText rest = word;
            uint64_t value;
            if (!gc_scan(&rest, LEVEL_NAMES[level])) continue;
            bool is_limit = gc_scan(&rest, "_limit"), has_garbage = gc_scan(&rest, "_at_most");
            if (!gc_scan(&rest, "=") || !field_count(&rest, &value)) continue;
            sample.floor_has_garbage |= has_garbage;
            if (is_limit)
                sample.limits[level] = value;
            else
                sample_set(&sample, level, value);
        }
    }
    if (!reading->has_samples) {
        begin_source(reading, SOURCE_SAMPLES);
        report_source(&reading->report)->date = sample.date;
        report_source(&reading->report)->date_kind = DATE_STATED;
    }
    samples_add(reading->report.into, &sample);
}

// ---- The lines around a report

// Takes a date off the line: one that `date` printed, perhaps in a banner, or one that a logger put before
// it.
static bool take_date(Reading *reading, GcText *line) {
    enum { EPOCH_DIGITS = 10 };
    GcText rest = *line;
    while (gc_peek(rest) && strchr("=#*-[ ", *rest.at)) rest.at++;
    double date;
    DateKind kind = DATE_STATED;
    GcText number = rest;
    bool is_epoch = gc_text_length(rest) == EPOCH_DIGITS && !reading->cgroup_file && *rest.at == '1' &&
                    gc_scan_decimal(&number, &date) && number.at == number.end;
    if (is_epoch)
        rest = number;
    else if (!field_date(&rest, &date, &kind))
        return false;
    if (!gc_scan(&rest, "]")) gc_scan(&rest, ":");
    *line = field_trim(rest);
    if (reading->is_stamped) return true;
    reading->stamp.date = date;
    reading->date_kind = kind;
    reading->undated_kinds = ~0U;
    return true;
}

// A user's session shows the commands, and a GC log says when it took its histogram.
static void take_command(Reading *reading, GcText line) {
    if (report_has(line, "isto")) {
        if (report_has(line, "-histo:live") || report_has(line, "(after full gc)"))
            reading->stamp.garbage = GARBAGE_NONE;
        else if (report_has(line, " -histo") || report_has(line, "(before full gc)"))
            reading->stamp.garbage = GARBAGE_COUNTED;
        else if (report_has(line, "GC.class_histogram"))
            reading->stamp.garbage = report_has(line, " -all") ? GARBAGE_COUNTED : GARBAGE_NONE;
    }
    if (report_has(line, "memory.")) reading->cgroup_file = process_cgroup_file(line);
}

static void feed(Reading *reading, GcText line) {
    const ReportFormat *open = reading->format;
    for (size_t i = 0; i < COUNT_OF(FORMATS) && line.at < line.end; i++) {
        const ReportFormat *format = FORMATS[i];
        if (open && open->last_line && format != open) continue;
        if (!format->begins(line, format == open ? reading->report.state : NULL)) continue;
        begin_source(reading, format->kind);
        reading->format = format;
        reading->report.state = memory_new(1, MAX(format->state_size, 1U));
        break;
    }
    if (!reading->format) return;
    reading->format->take(&reading->report, line);
    if (reading->format->last_line && report_is(line, reading->format->last_line)) end_report(reading);
}

static void feed_cgroup_number(Reading *reading, GcText number) {
    char line[96];
    int length = snprintf(line, sizeof line, "%s:%.*s", reading->cgroup_file,
                          (int)MIN(gc_text_length(number), 32U), number.at);
    feed(reading, (GcText){line, line + length});
}

// A terminal's recording may have a colour around a line.
static GcText without_colour(GcText line) {
    while (report_starts(line, "\x1b[") && gc_scan_past(&line, "m")) continue;
    const char *end = memchr(line.at, '\x1b', gc_text_length(line));
    return (GcText){line.at, end ? end : line.end};
}

// Takes off what a console's log has before the line, and returns whether a date was among it.
static bool take_prefix(Reading *reading, GcText *line) {
    const char *start = line->at;
    if (gc_wrapper_skip_prefix(line)) *line = field_trim(*line);
    bool has_date = take_date(reading, line);
    if (has_date && gc_wrapper_skip_prefix(line)) *line = field_trim(*line);
    if (!reading->format || !reading->format->last_line) reading->had_prefix = line->at != start;
    return has_date;
}

static void take_line(void *context, GcText line) {
    Reading *reading = context;
    line = field_trim(without_colour(line));
    if (gc_scan(&line, "#heapsift ")) {
        take_stamp(reading, line);
        return;
    }
    if (reading->is_stamped && !reading->format && gc_scan(&line, "time=")) {
        take_sample(reading, line);
        return;
    }
    if (reading->format && reading->format->last_line) {
        // Its own dates and numbers say nothing of the next report.
        if (reading->had_prefix) take_prefix(reading, &line);
        // What a crashing JVM prints to its console ends with the place of its log.
        bool is_over = report_starts(line, "# An error report file");
        feed(reading, line);
        if (is_over) end_report(reading);
        return;
    }
    bool has_date = take_prefix(reading, &line);
    GcText rest = line;
    if (gc_peek(line) == '[' && gc_scan_past(&rest, "classhisto") && gc_scan_past(&rest, ")"))
        line = field_trim(rest);
    rest = line;
    uint64_t number;
    bool is_number = gc_is_digit(gc_peek(rest)) && field_count(&rest, &number),
         is_pid = is_number && report_is(rest, ":");
    if (is_pid) reading->jcmd_pid = number;
    bool is_banner = has_date && (line.at == line.end || strchr("=#*", *line.at));
    if ((is_pid || is_banner) && reading->format && reading->format->ends_at_a_date) end_report(reading);
    if (reading->cgroup_file && ((is_number && rest.at == rest.end) || report_is(line, "max") ||
                                 (!is_number && gc_is_digit(gc_peek(line))))) {
        feed_cgroup_number(reading, line);
        reading->cgroup_file = reading->own_cgroup_file;
        return;
    }
    if (!is_number) take_command(reading, line);
    feed(reading, line);
}

static bool read_lines(Reading *reading, GcBlocks *blocks, Error *error) {
    bool ok = true;
    while (ok && blocks->text.at < blocks->text.end) {
        while (blocks->text.at < blocks->text.end && !reading->report.refusal) {
            reading->line++;
            GcText line = gc_take_line(&blocks->text);
            if (!gc_wrapper_take_json(line, take_line, reading)) take_line(reading, line);
        }
        ok = reading->report.refusal ? error_input(error, "%s:%" PRIu64 ": %s", reading->path, reading->line,
                                                   reading->report.refusal)
                                     : gc_blocks_next(blocks, error);
    }
    end_report(reading);
    return ok;
}

static bool read_json(Reading *reading, GcBlocks *blocks, Error *error) {
    ARRAY(char) text = {0};
    bool ok = true;
    for (size_t length; ok && (length = gc_text_length(blocks->text)) > 0;) {
        ARRAY_RESERVE(&text, length);
        memcpy(text.items + text.count, blocks->text.at, length);
        text.count += length;
        ok = text.count > MOST_JSON_BYTES
                 ? error_input(error, "%s: a thread dump in JSON may have 256 MB at most", reading->path)
                 : gc_blocks_next(blocks, error);
    }
    begin_source(reading, SOURCE_THREAD_DUMP);
    if (ok && !thread_dump_read_json(&reading->report, (GcText){text.items, text.items + text.count}))
        report_source(&reading->report)->set_aside = "its JSON is cut off or damaged";
    free(text.items);
    return ok;
}

bool reports_read(Measurements *measurements, const char *path, const Knowledge *knowledge, Error *error) {
    Stream *stream = stream_open(path, error);
    if (!stream) return false;
    Reading reading = {.report = {.into = measurements, .knowledge = knowledge},
                       .path = stream_name_of(path)};
    const char *name = text_file_name(path);
    reading.cgroup_file = reading.own_cgroup_file = process_cgroup_file((GcText){name, name + strlen(name)});
    struct stat status;
    if (!field_date_in_name(path, &reading.file_date, &reading.file_date_kind)) {
        bool is_file = strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
        reading.file_date =
            is_file ? (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9 : 0;
        reading.file_date_kind = is_file ? DATE_OF_FILE : DATE_ORDER_ONLY;
    }
    GcBlocks blocks;
    bool ok = gc_blocks_open(&blocks, stream, error) && gc_blocks_first(&blocks, error) &&
              (thread_dump_is_json(blocks.text) ? read_json(&reading, &blocks, error)
                                                : read_lines(&reading, &blocks, error));
    gc_blocks_close(&blocks);
    return ok;
}
