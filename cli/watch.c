// `watch`: follows a running JVM, and ends with the diagnosis that `analyze` makes of what was gathered.
#include "analyzer/live/watch.h"
#include "base/text.h"
#include "cli/analyze.h"
#include "cli/live.h"

#include <math.h>

static volatile sig_atomic_t is_stopped;

static void stop(int signal_number) {
    (void)signal_number;
    is_stopped = 1;
}

// The second one ends heapsift at once. A signal that is ignored, as under nohup, stays so.
static void catch_interrupts(void) {
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        struct sigaction old;
        if (SIGNALS[i] != SIGHUP || (sigaction(SIGHUP, NULL, &old) == 0 && old.sa_handler != SIG_IGN))
            sigaction(SIGNALS[i], &(struct sigaction){.sa_handler = stop, .sa_flags = SA_RESETHAND}, NULL);
    }
}

// ---- The live display

static const struct {
    const char *label;
    Level level;
    bool is_count;
} ROWS[] = {
    {"Heap floor", LEVEL_HEAP_FLOOR, false}, {"Heap in use", LEVEL_HEAP_USED, false},
    {"Metaspace", LEVEL_METASPACE, false},   {"Classes", LEVEL_CLASSES, true},
    {"Threads", LEVEL_THREADS, true},        {"Resident", LEVEL_RESIDENT, false},
    {"Container", LEVEL_CONTAINER, false},
};

static ShortText amount(double value, bool is_count) {
    return is_count ? text_count((uint64_t)value) : text_bytes((uint64_t)value);
}

static const char *course_of(const Trend *trend, bool is_count, Arena *arena) {
    if (trend->shape != TREND_CLIMB || !(trend->rate > 0))
        return trend->shape == TREND_UNKNOWN ? "" : TREND_SHAPE_NAMES[trend->shape];
    return arena_format(arena, "climbs by %s a minute", amount(60 * trend->rate, is_count).text);
}

static void show(const Watch *watch) {
    enum { MOST_CLASSES = 3 };
    const Capture *capture = watch->capture;
    const char *lines[COUNT_OF(ROWS) + MOST_CLASSES + 1];
    size_t count = 0;
    Arena arena = {0};
    lines[count++] =
        arena_format(&arena, "%s so far, with %zu histogram%s", text_duration(floor(watch->elapsed)).text,
                     watch->histograms, watch->histograms == 1 ? "" : "s");
    for (size_t i = 0; i < COUNT_OF(ROWS); i++) {
        Level level = ROWS[i].level;
        bool is_counted = level == LEVEL_HEAP_FLOOR && watch->trends.histograms.count > 0;
        const Trend *trend = is_counted ? &watch->trends.histograms : &watch->trends.levels[level];
        bool is_fresh = level != LEVEL_HEAP_FLOOR && capture->sample.is_known[level],
             is_count = ROWS[i].is_count;
        if (!is_fresh && trend->count == 0) continue;
        lines[count++] = arena_format(
            &arena, "  %-11s %9s %2s %-9s %s", ROWS[i].label,
            amount(is_fresh ? (double)capture->sample.values[level] : trend->last, is_count).text,
            trend->limit > 0 ? "of" : "", trend->limit > 0 ? amount(trend->limit, is_count).text : "",
            level == LEVEL_HEAP_USED ? "" : course_of(trend, is_count, &arena));
    }
    for (size_t i = 0; i < MIN(watch->trends.class_count, (size_t)MOST_CLASSES); i++) {
        const ClassTrend *klass = &watch->trends.classes[i];
        if (klass->bytes.shape == TREND_CLIMB && trend_gain(&klass->bytes) > 0)
            lines[count++] = arena_format(&arena, "  %21s more of %s",
                                          text_bytes((uint64_t)trend_gain(&klass->bytes)).text, klass->name);
    }
    live_show(lines, count);
    arena_destroy(&arena);
}

// ---- The report

static const struct {
    const char *key, *words;
} ENDS[] = {
    [WATCH_GROWING] = {"growing", "in which memory kept growing"},
    [WATCH_STEADY] = {"steady", "in which nothing kept growing"},
    [WATCH_TIME_UP] = {"time", "until the time was up"},
    [WATCH_INTERRUPTED] = {"interrupted", "until it was interrupted"},
    [WATCH_JVM_ENDED] = {"jvm_ended", "until the JVM ended"},
};

static void report_watch(DocNode *document, const Watch *watch, const char *kept) {
    DocNode *section = doc_section(document, "watch", "The watch");
    doc_paragraph(section, NULL, "It lasted %s, %s.", text_duration(watch->elapsed).text,
                  ENDS[watch->end].words);
    doc_field(section, "seconds", NULL, doc_seconds(watch->elapsed));
    doc_field(section, "ended", NULL, doc_text(ENDS[watch->end].key));
    doc_field(section, "histograms", NULL, doc_count(watch->histograms));
    doc_field(section, "dumped", NULL, doc_boolean(watch->dumped_at > 0));
    live_report(section, watch->capture);
    DocNode *notes = doc_list(section, "notes", "");
    for (Gap gap = 0; gap < GAP_COUNT; gap++)
        if (watch->gaps[gap]) doc_bullet(notes, "%s", watch->gaps[gap]);
    doc_field(section, "folder", kept ? "Kept in" : NULL, doc_text(kept));
}

static bool diagnose(const Watch *watch, const Options *options, Reply *reply, Error *error) {
    const Capture *capture = watch->capture;
    const char *folder = options->keep ? options->keep : capture->folder.path;
    if (!analyze_files((Words){&folder, 1, 1}, options, reply, error)) return false;
    doc_label(reply->document, "Process %d: %s", (int)capture->jvm.pid,
              capture->launch.main ? capture->launch.main : "a JVM");
    report_watch(reply->document, watch, options->keep);
    return true;
}

static void announce(const Watch *watch) {
    char sentence[256];
    snprintf(sentence, sizeof sentence, "Watching process %d %s%s. Ctrl-C ends it with what is known.",
             (int)watch->capture->jvm.pid,
             watch->seconds > 0 ? "for " : "until it can tell, mostly in one to three minutes",
             watch->seconds > 0 ? text_duration(watch->seconds).text : "");
    live_tell(sentence);
}

bool command_watch(const Options *options, Reply *reply, Error *error) {
    Capture capture;
    if (!live_open(&capture, options, options->keep, &is_stopped, error)) return false;
    catch_interrupts();
    Watch watch = {.capture = &capture,
                   .seconds = options->watch_seconds,
                   .every = options->sample_seconds,
                   .show = show};
    bool ok = capture_attach(&capture, error);
    if (ok) announce(&watch);
    ok = ok && watch_run(&watch, error);
    live_show(NULL, 0);
    if (options->keep && watch.rounds > 0) folder_keep(&capture.folder);
    ok = ok && diagnose(&watch, options, reply, error);
    watch_destroy(&watch);
    capture_close(&capture);
    return ok;
}
