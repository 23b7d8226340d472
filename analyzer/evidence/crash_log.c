// HotSpot's hs_err logs. Only figures and a few fixed words are taken from one, since it also holds the
// command line, the environment and pieces of memory.
#include "analyzer/evidence/fields.h"
#include "analyzer/evidence/flags.h"
#include "analyzer/evidence/native_memory.h"
#include "base/text.h"

#include <ctype.h>

// HotSpot keeps the last 10 to 250 events of each kind.
enum { MOST_EVENTS = 256 };

typedef enum {
    SECTION_OTHER,
    SECTION_HEAP,
    SECTION_BEFORE_GC,
    SECTION_AFTER_GC,
    SECTION_TRACKING,
    SECTION_PRIVATE
} Section;

typedef struct {
    uint64_t used, committed, metaspace;
} HeapFigures;

typedef struct {
    double uptime;
    bool is_full;
    HeapFigures figures;
} Collection;

typedef struct {
    Section section;
    bool is_past_heading;
    double uptime, event_uptime;
    uint64_t full_count, threads;
    HeapFigures last;
    Collection collections[MOST_EVENTS];
    size_t count;
    NativeSummary tracking;
} State;

// What follows "OutOfMemory encountered: ", under -XX:+CrashOnOutOfMemoryError.
static const struct {
    const char *words;
    CrashKind kind;
} ERRORS[] = {{"Java heap space", CRASH_HEAP},
              {"GC overhead limit exceeded", CRASH_HEAP},
              {"Requested array size exceeds VM limit", CRASH_HEAP},
              {"Metaspace", CRASH_METASPACE},
              {"Compressed class space", CRASH_METASPACE},
              {"unable to create", CRASH_THREADS}};

static bool begins(GcText line, const void *open) {
    (void)open;
    return gc_scan(&line, "#") && (report_has(line, "A fatal error has been detected by the Java Runtime") ||
                                   report_has(line, "There is insufficient memory for the Java Runtime"));
}

static void set_cause(Report *report, CrashKind kind, const char *cause) {
    report_source(report)->crash = (Crash){kind, cause};
}

static void take_failed_allocation(Report *report, GcText line) {
    uint64_t bytes;
    bool is_mapping = report_has(line, "(mmap)");
    if (field_size_after(line, is_mapping ? "failed to map" : "failed to allocate", &bytes))
        set_cause(report, CRASH_NATIVE,
                  arena_format(&report->into->arena,
                               "The JVM ended when the system refused it %s of memory (%s).",
                               text_bytes(bytes).text, is_mapping ? "mmap" : "malloc"));
}

static void take_heading(Report *report, GcText line) {
    Source *source = report_source(report);
    Arena *arena = &report->into->arena;
    GcText rest = line;
    if (gc_scan_past(&rest, " pid=") && source->jvm.start_date <= 0) field_count(&rest, &source->jvm.pid);
    if (gc_scan(&line, "JRE version:") && gc_scan_past(&line, "(build "))
        source->jvm.java_version = field_version(line, arena);
    if (gc_scan(&line, "There is insufficient memory"))
        set_cause(report, CRASH_NATIVE, "The JVM ended when the system refused it memory.");
    if (gc_scan(&line, "Native memory allocation")) take_failed_allocation(report, line);
    if (gc_scan(&line, "Cannot create") && report_has(line, "thread"))
        set_cause(report, CRASH_THREADS, "The JVM ended when the system refused it a thread.");
    if (gc_scan(&line, "A fatal error")) set_cause(report, CRASH_OTHER, "The JVM crashed.");
    if (gc_scan(&line, "Internal Error"))
        set_cause(report, CRASH_OTHER, "The JVM crashed, and not for want of memory.");
    if (report_starts(line, "SIG") || report_starts(line, "EXCEPTION_")) {
        enum { LONGEST_SIGNAL = 32 };
        int length = 0;
        while (length < LONGEST_SIGNAL && line.at + length < line.end &&
               (isupper((unsigned char)line.at[length]) || line.at[length] == '_'))
            length++;
        set_cause(report, CRASH_OTHER,
                  arena_format(arena, "The JVM crashed with %.*s, which is no sign that memory ran out.",
                               length, line.at));
    }
    if (!gc_scan_past(&line, "OutOfMemory encountered: ")) return;
    set_cause(report, CRASH_NATIVE, "The JVM ended on an OutOfMemoryError.");
    for (size_t i = 0; i < COUNT_OF(ERRORS); i++)
        if (report_has(line, ERRORS[i].words))
            set_cause(report, ERRORS[i].kind,
                      arena_format(arena, "The JVM ended on `OutOfMemoryError: %s%s`.", ERRORS[i].words,
                                   ERRORS[i].kind == CRASH_THREADS ? " native thread" : ""));
}

// Shenandoah puts the number first: "24576K max, 24576K committed, 23140K used".
static bool size_before(GcText line, const char *label, uint64_t *bytes) {
    for (GcText word = field_word(&line); word.at < word.end; word = field_word(&line))
        if (report_starts(field_trim(line), label) && field_size(&word, bytes)) return true;
    return false;
}

// A line for each generation, with lines of its spaces in percent between them.
static void take_heap_line(HeapFigures *figures, GcText line) {
    uint64_t used, committed;
    if (report_starts(line, "Metaspace")) {
        field_size_after(line, "used ", &figures->metaspace);
    } else if (gc_is_digit(gc_peek(line))) {
        if (size_before(line, "used", &used) && size_before(line, "committed", &committed))
            figures->used = used, figures->committed = committed;
    } else if (!report_starts(line, "class space") && !report_has(line, "%") &&
               field_size_after(line, " used ", &used) &&
               (field_size_after(line, " committed ", &committed) ||
                field_size_after(line, " total ", &committed) ||
                field_size_after(line, " capacity ", &committed))) {
        figures->used += used;
        figures->committed += committed;
    }
}

// "Heap after GC invocations=9 (full 3):"
static void take_collection(State *state, GcText line) {
    bool is_after = report_has(line, "fter GC"), is_metaspace = report_has(line, "{metaspace");
    uint64_t full_count = 0;
    if (gc_scan_past(&line, "(full ")) field_count(&line, &full_count);
    state->section = is_after && state->count < MOST_EVENTS ? SECTION_AFTER_GC : SECTION_BEFORE_GC;
    if (state->section == SECTION_AFTER_GC)
        state->collections[state->count++] = (Collection){
            .uptime = state->event_uptime, .is_full = !is_metaspace && full_count > state->full_count};
    // Some collectors count a collection before it, and some after.
    if (is_after || state->count == 0) state->full_count = full_count;
}

static void take_time(Report *report, State *state, GcText line) {
    Source *source = report_source(report);
    GcText rest = line;
    if (gc_scan(&rest, "Time:") || gc_scan(&rest, "time:"))
        field_date(&rest, &source->date, &source->date_kind);
    if (gc_scan_past(&line, "elapsed time: ")) gc_scan_decimal(&line, &state->uptime);
}

static void take_figure(Report *report, State *state, GcText line) {
    uint64_t *limits = report_source(report)->limits, bytes;
    if (report_starts(line, "Resident Set Size:")) {
        if (field_size_after(line, ":", &bytes)) report_add(report, LEVEL_RESIDENT, bytes);
        if (field_size_after(line, "file:", &bytes)) report_add(report, LEVEL_RESIDENT_FILES, bytes);
    }
    if (gc_scan(&line, "Swapped out:") && field_size(&line, &bytes)) report_add(report, LEVEL_SWAPPED, bytes);
    if (gc_scan(&line, "memory_usage_in_bytes:") && field_size(&line, &bytes) && limits[LEVEL_CONTAINER] > 0)
        report_add(report, LEVEL_CONTAINER, bytes);
    if (gc_scan(&line, "memory_limit_in_bytes:")) field_size(&line, &limits[LEVEL_CONTAINER]);
    if (gc_scan(&line, "Heap address:") || gc_scan(&line, "heap address:"))
        field_size_after(line, "size:", &limits[LEVEL_HEAP_FLOOR]);
    if (report_starts(line, "jvm_args:") || report_has(line, "product}")) flags_take(report, line);
    gc_scan(&line, "=>");
    if (gc_scan(&line, "0x") && field_hex(&line, &bytes) && gc_scan(&line, " JavaThread \""))
        state->threads++;
}

static void take(Report *report, GcText line) {
    State *state = report->state;
    if (!state->is_past_heading && gc_scan(&line, "#")) {
        take_heading(report, field_trim(line));
        return;
    }
    state->is_past_heading |= line.at < line.end;
    GcText event = line;
    if (gc_scan(&event, "Event: ")) gc_scan_decimal(&event, &state->event_uptime);
    if (report_is(line, "Heap:")) {
        state->section = SECTION_HEAP;
        state->last = (HeapFigures){0};
    } else if (report_has(line, " GC invocations=")) {
        take_collection(state, line);
    } else if (report_is(line, "Native Memory Tracking:")) {
        state->section = SECTION_TRACKING;
    } else if (report_is(line, "Environment Variables:")) {
        state->section = SECTION_PRIVATE;
    } else if (report_starts(line, "-----") || report_starts(line, "}") || report_starts(line, "Event: ") ||
               report_starts(line, "Signal Handlers:") || report_starts(line, "Heap Regions") ||
               report_starts(line, "Card table") || report_has(line, " events):") ||
               report_is(line, "Metaspace:") || report_is(line, "ZGC Globals:")) {
        state->section = SECTION_OTHER;
    } else if (state->section == SECTION_HEAP || state->section == SECTION_AFTER_GC) {
        take_heap_line(state->section == SECTION_HEAP ? &state->last
                                                      : &state->collections[state->count - 1].figures,
                       line);
    } else if (state->section == SECTION_TRACKING) {
        native_summary_take(&state->tracking, report, line);
    } else if (state->section == SECTION_OTHER) {
        take_time(report, state, line);
        take_figure(report, state, line);
    }
}

static void end(Report *report) {
    const State *state = report->state;
    Source *source = report_source(report);
    native_summary_end(&state->tracking, report);
    // What the JVM prints to its console as it crashes ends before the time.
    double uptime = state->uptime > 0 ? state->uptime : state->event_uptime, start = source->date - uptime;
    if (state->uptime > 0 && source->date_kind <= DATE_LOCAL && source->jvm.start_date <= 0)
        source->jvm.start_date = start;
    for (const Collection *at = state->collections; at < state->collections + state->count; at++) {
        if (at->figures.used > 0)
            measurements_add(report->into, LEVEL_HEAP_FLOOR, start + at->uptime, at->figures.used)
                ->has_garbage = !at->is_full;
        if (at->figures.metaspace > 0)
            measurements_add(report->into, LEVEL_METASPACE, start + at->uptime, at->figures.metaspace);
    }
    if (state->last.used > 0) report_add(report, LEVEL_HEAP_USED, state->last.used);
    if (state->last.committed > 0) report_add(report, LEVEL_HEAP_COMMITTED, state->last.committed);
    if (state->last.metaspace > 0) report_add(report, LEVEL_METASPACE, state->last.metaspace);
    if (state->threads > 0) report_add(report, LEVEL_THREADS, state->threads);
}

const ReportFormat CRASH_LOG_FORMAT = {SOURCE_CRASH_LOG, sizeof(State), begins, take, end, "END.", false};
