#include "analyzer/gclog/read.h"

#include "analyzer/gclog/order.h"
#include "analyzer/gclog/reader.h"

#include <inttypes.h>
#include <sys/stat.h>

// Logs that are not read, by words that only they have.
static const struct {
    const char *words, *format;
} OTHER_FORMATS[] = {
    {"<af type=\"", "IBM Java 5 or 6"}, {"<con event=\"", "IBM Java 5 or 6"},
    {"<sys id=\"", "IBM Java 5 or 6"},  {"<gc type=\"", "IBM Java 5 or 6"},
    {"<AF[", "IBM Java 1.4"},           {"[memory ]", "JRockit"},
    {"[memory] ", "JRockit"},           {"GPGC-", "Azul Zing"},
    {" GC freed ", "Android"},
};

static const char *other_format_of(GcText text) {
    for (size_t i = 0; i < COUNT_OF(OTHER_FORMATS); i++)
        if (gc_scan_past(&text, OTHER_FORMATS[i].words)) return OTHER_FORMATS[i].format;
    return NULL;
}

typedef struct {
    GcSources sources;
    GcReader reader;
    const char *other_format, *other_name; // Of a file that may be in a format that is not read.
} Reading;

static bool read_source(Reading *reading, GcPlace place, Error *error) {
    GcOutput *output = &reading->reader.output;
    const GcSource *source = place.source;
    GcBlocks blocks;
    output->path = source->name;
    bool ok = gc_sources_open(&reading->sources, source, &blocks, error);
    if (ok && output->events == 0 && !reading->other_format) {
        enum { SEARCHED = 16 << 10 };
        GcText start = {blocks.text.at, blocks.text.at + MIN(gc_text_length(blocks.text), (size_t)SEARCHED)};
        reading->other_format = other_format_of(start);
        reading->other_name = source->name;
    }
    ok = ok && gc_reader_read_file(&reading->reader, &blocks, UINT64_MAX);
    if (ok && (source->is_truncated || stream_truncated(blocks.stream)))
        gc_skipped_add(&output->notes->truncated_files, source->name, 0);
    // A repository has chunks in which no collection happened.
    if (!place.has_events && !source->is_recording)
        gc_skipped_add(&output->notes->empty_files, source->name, 0);
    gc_blocks_close(&blocks);
    return ok;
}

static bool refuse_empty(const Reading *reading, Error *error) {
    const GcOutput *output = &reading->reader.output;
    const GcSource *first = reading->sources.list.items;
    if (first->is_recording) return gc_recording_refuse_empty(&reading->reader.recording, first->name, error);
    if (reading->other_format)
        return error_input(
            error,
            "%s is a GC log of %s, a format that heapsift does not read\n"
            "It reads the logs of HotSpot 6 and later, OpenJ9, IBM Java 7 and later, and GraalVM.",
            reading->other_name, reading->other_format);
    const char *reason = output->jvm.collector.text[0] ? " (the JVM started, but logged no collection)" : "";
    return error_input(
        error,
        "no GC events in %s%s%s\n"
        "To get a GC log, start the JVM with\n"
        "  JDK 9 and later:  -Xlog:gc*:file=gc.log:time,uptime,level,tags\n"
        "  JDK 8 and older:  -Xloggc:gc.log -XX:+PrintGCDetails -XX:+PrintGCDateStamps\n"
        "  OpenJ9:           -Xverbosegclog:gc.log",
        reading->sources.list.items[0].name, reading->sources.list.count > 1 ? " or the other files" : "",
        output->notes->unknown_lines.count > 0 ? " (its only GC lines are cut off or damaged)" : reason);
}

// A few misplaced collections leave the figures about right, and get a note. Many make nonsense of them.
static bool check_order(const GcOutput *output, Error *error) {
    enum { LEAST_COUNT = 3, LEAST_FRACTION = 50 };
    const GcSkipped *misplaced = &output->notes->misplaced;
    if (misplaced->count < LEAST_COUNT || misplaced->count < output->events / LEAST_FRACTION) return true;
    return error_input(error,
                       "%s:%" PRIu64 ": %" PRIu64 " collections are out of order, the first near this line\n"
                       "The lines of several JVMs are mixed, or an export has shuffled them. Give each JVM's "
                       "lines in a file of their own, sorted by time.",
                       misplaced->path, misplaced->line, misplaced->count);
}

// A log and a recording of one JVM would count each collection twice, and the log has more of them.
static bool order_without_doubles(GcSources *sources, GcPlace *places, GcReadNotes *notes, Error *error) {
    if (!gc_order_sources(sources, places, error)) return false;
    size_t count = sources->list.count, kept = 0;
    bool has_log = false;
    for (size_t i = 0; i < count; i++) has_log |= places[i].has_events && !places[i].source->is_recording;
    for (size_t i = 0; i < count; i++) {
        GcSource source = sources->list.items[i];
        if (has_log && source.is_recording)
            gc_skipped_add(&notes->recordings, source.name, 0);
        else
            sources->list.items[kept++] = source;
    }
    sources->list.count = kept;
    notes->is_recorded = !has_log;
    return kept == count || gc_order_sources(sources, places, error);
}

bool gc_read(const char *const *paths, size_t count, GcSink sink, GcReadNotes *notes, Error *error) {
    *notes = (GcReadNotes){0};
    error->kind = ERROR_NONE;
    if (count == 0) return error_input(error, "no GC log was given");
    Reading reading = {0};
    gc_reader_start(&reading.reader, sink, notes, error);
    bool ok = gc_sources_gather(&reading.sources, paths, count, error);
    GcPlace *places = memory_new(reading.sources.list.count, sizeof *places);
    ok = ok && order_without_doubles(&reading.sources, places, notes, error);
    for (size_t i = 0; ok && i < reading.sources.list.count; i++)
        ok = read_source(&reading, places[i], error);
    if (ok) gc_reader_flush(&reading.reader);
    ok = ok && error->kind == ERROR_NONE && check_order(&reading.reader.output, error);
    if (ok && reading.reader.output.events == 0) ok = refuse_empty(&reading, error);
    free(places);
    gc_reader_destroy(&reading.reader);
    gc_sources_destroy(&reading.sources);
    return ok;
}

static bool is_among(const char *const *paths, size_t count, const char *path) {
    for (size_t i = 0; i < count; i++)
        if (paths[i] == path) return true;
    return false;
}

// A starting JVM rotates the log that it finds, so the set may begin with the files of earlier runs.
static void keep_runs_of_given(GcPaths *paths, size_t given, const GcPlace *places, size_t count) {
    paths->count = given;
    for (size_t start = 0, end; start < count; start = end) {
        bool is_wanted = false;
        for (end = start; end < count && (end == start || !places[end].begins_run); end++)
            is_wanted |= is_among(paths->items, given, places[end].source->path);
        for (size_t i = start; i < end && is_wanted; i++) {
            const char *path = places[i].source->path;
            if (path && !is_among(paths->items, given, path)) ARRAY_PUSH(paths, path);
        }
    }
}

bool gc_add_rotated_files(GcPaths *paths, Arena *arena, Error *error) {
    size_t given = paths->count;
    for (size_t i = 0; i < given; i++) gc_rotation_add_set(paths, paths->items[i], arena);
    if (paths->count == given) return true;
    // A pipe can be read only once, and is no part of a set.
    GcPaths files = {0};
    for (size_t i = 0; i < paths->count; i++) {
        struct stat status;
        if (stat(paths->items[i], &status) == 0 && S_ISREG(status.st_mode))
            ARRAY_PUSH(&files, paths->items[i]);
    }
    GcSources sources = {0};
    error->kind = ERROR_NONE;
    bool ok = gc_sources_gather(&sources, files.items, files.count, error);
    GcPlace *places = memory_new(sources.list.count, sizeof *places);
    ok = ok && gc_order_sources(&sources, places, error);
    if (ok) keep_runs_of_given(paths, given, places, sources.list.count);
    free(places);
    free(files.items);
    gc_sources_destroy(&sources);
    return ok;
}
