#include "analyzer/evidence/thread_dump.h"

#include "analyzer/evidence/fields.h"
#include "analyzer/heap/thread_names.h"

#include <cjson/cJSON.h>

enum { LONGEST_FRAME = 400, MOST_GROUPS = 10000 };

typedef struct {
    Map groups;   // from the key of a name to its place in the thread counts
    size_t group; // of the thread whose stack is being read, plus one
    uint64_t threads;
    double longest_life;
    bool is_plain, has_begun;
} State;

// "pool-*-thread-*". Numbers go, and so does all from the first part that looks like data.
static void name_group(const Knowledge *knowledge, GcText name,
                       char group[static THREAD_NAME_CHARACTERS + 1]) {
    size_t length = MIN(gc_text_length(name), (size_t)THREAD_NAME_CHARACTERS - sizeof "…"), kept = 0;
    memcpy(group, name.at, length);
    group[length] = '\0';
    size_t safe = thread_name_safe_length(knowledge, group);
    for (size_t i = 0; i < safe; i++)
        if (!gc_is_digit(group[i]))
            group[kept++] = group[i] == '`' ? '\'' : group[i];
        else if (kept == 0 || group[kept - 1] != '*')
            group[kept++] = '*';
    group[kept] = '\0';
    if (safe < length) memcpy(group + kept, "…", sizeof "…");
}

static void take_thread(Report *report, State *state, GcText name, bool is_virtual) {
    Measurements *into = report->into;
    char group[THREAD_NAME_CHARACTERS + 1];
    state->threads += !is_virtual;
    state->group = 0;
    if (is_virtual) return;
    name_group(report->knowledge, name, group);
    uint64_t key = map_text_key(group);
    if (state->groups.count >= MOST_GROUPS && !map_has(&state->groups, key)) return;
    size_t place = map_put_first(&state->groups, key, into->thread_counts.count);
    if (place == into->thread_counts.count)
        ARRAY_PUSH(&into->thread_counts, (ThreadCount){.name = arena_text(&into->arena, group),
                                                       .source = measurements_source(into)});
    into->thread_counts.items[place].count++;
    state->group = place + 1;
}

// "java.base/java.lang.Thread.sleep(Thread.java:509)", "app//com.acme.Job.run(Job.java:7)"
static void take_frame(Report *report, const State *state, GcText frame) {
    ThreadCount *group = state->group ? &report->into->thread_counts.items[state->group - 1] : NULL;
    GcText method = frame;
    if (!group || group->frame || !gc_scan_past(&frame, "(") || report_has(method, "$$Lambda")) return;
    method.end = frame.at - 1;
    while (gc_scan_past(&method, "/")) continue;
    if (gc_text_length(method) > LONGEST_FRAME || !report_has(method, ".") || report_has(method, " ")) return;
    char name[LONGEST_FRAME + 1] = "";
    memcpy(name, method.at, gc_text_length(method));
    Origin origin = ORIGIN_APPLICATION;
    packages_find(&report->knowledge->origins, name, &origin);
    if (origin != ORIGIN_PLATFORM) group->frame = arena_text(&report->into->arena, name);
}

// The plain form has no title, and starts with its first thread: `#1 "main"`.
static bool scan_plain_thread(GcText *line) {
    uint64_t id;
    return gc_scan(line, "#") && gc_is_digit(gc_peek(*line)) && field_count(line, &id) &&
           gc_scan(line, " \"");
}

static bool begins(GcText line, const void *open) {
    return report_starts(line, "Full thread dump ") || (!open && scan_plain_thread(&line));
}

static void take(Report *report, GcText line) {
    State *state = report->state;
    GcText rest = line;
    bool is_plain_thread = scan_plain_thread(&rest);
    if (!state->has_begun) state->is_plain = is_plain_thread;
    state->has_begun = true;
    if (!is_plain_thread) rest = line;
    if (!is_plain_thread && !gc_scan(&rest, "\"")) {
        if (gc_scan(&line, "at ") || state->is_plain) take_frame(report, state, line);
        return;
    }
    const char *quote = memrchr(rest.at, '"', gc_text_length(rest));
    GcText after = {quote ? quote + 1 : rest.end, rest.end};
    state->group = 0;
    // The JVM's own threads have no number, and the report of a deadlock names its threads again.
    if (!quote || (!is_plain_thread && !report_starts(after, " #"))) return;
    take_thread(report, state, (GcText){rest.at, quote}, report_starts(after, " virtual"));
    double life;
    if (gc_scan_past(&after, " elapsed=") && gc_scan_decimal(&after, &life))
        state->longest_life = fmax(state->longest_life, life);
}

static void end(Report *report) {
    State *state = report->state;
    Source *source = report_source(report);
    if (state->threads > 0)
        report_add(report, LEVEL_THREADS, state->threads);
    else
        source->set_aside = "the thread dump has no threads";
    if (state->longest_life > 0 && source->date_kind <= DATE_LOCAL && source->jvm.start_date <= 0)
        source->jvm.start_date = source->date - state->longest_life;
    map_destroy(&state->groups);
}

const ReportFormat THREAD_DUMP_FORMAT = {SOURCE_THREAD_DUMP, sizeof(State), begins, take, end, NULL, false};

// ---- JSON

bool thread_dump_is_json(GcText start) {
    start.end = start.at + MIN(gc_text_length(start), (size_t)64);
    return report_has(start, "{") && report_has(start, "\"threadDump\"");
}

static GcText text_of(const cJSON *item) {
    const char *text = cJSON_IsString(item) ? item->valuestring : "";
    return (GcText){text, text + strlen(text)};
}

static void take_json_thread(Report *report, State *state, const cJSON *thread) {
    const cJSON *stack = cJSON_GetObjectItem(thread, "stack"), *frame;
    // JDK 21 marks a virtual thread only by its last frame.
    bool is_virtual = cJSON_IsTrue(cJSON_GetObjectItem(thread, "virtual"));
    cJSON_ArrayForEach(frame, stack) is_virtual |=
        !frame->next && report_has(text_of(frame), "VirtualThread.run");
    take_thread(report, state, text_of(cJSON_GetObjectItem(thread, "name")), is_virtual);
    cJSON_ArrayForEach(frame, stack) take_frame(report, state, text_of(frame));
}

bool thread_dump_read_json(Report *report, GcText text) {
    cJSON *root = cJSON_ParseWithLength(text.at, gc_text_length(text));
    if (!root) return false;
    const cJSON *dump = cJSON_GetObjectItem(root, "threadDump"), *container, *thread;
    Source *source = report_source(report);
    GcText pid = text_of(cJSON_GetObjectItem(dump, "processId")),
           time = text_of(cJSON_GetObjectItem(dump, "time"));
    field_count(&pid, &source->jvm.pid);
    field_date(&time, &source->date, &source->date_kind);
    source->jvm.java_version =
        field_version(text_of(cJSON_GetObjectItem(dump, "runtimeVersion")), &report->into->arena);
    State state = {0};
    cJSON_ArrayForEach(container, cJSON_GetObjectItem(dump, "threadContainers"))
        cJSON_ArrayForEach(thread, cJSON_GetObjectItem(container, "threads"))
            take_json_thread(report, &state, thread);
    report->state = &state;
    end(report);
    report->state = NULL;
    cJSON_Delete(root);
    return true;
}
