#include "vm/diag/diag.h"

#include "base/output.h"
#include "vm/runtime/options.h"
#include "vm/runtime/scheduler.h"

#include <cjson/cJSON.h>
#include <stdio.h>

static FILE *stream;

static void add_number(cJSON *event, const char *prefix, const char *key, double value) {
    cJSON_AddNumberToObject(event, symbol_format("%s%s", prefix, key), value);
}

// To the microsecond, as in the text log.
static double seconds(int64_t nanoseconds) {
    int64_t microseconds = (nanoseconds + 500) / 1000;
    return (double)microseconds / 1e6;
}

static cJSON *new_event(const char *kind, int64_t time) {
    cJSON *event = cJSON_CreateObject();
    cJSON_AddStringToObject(event, "event", kind);
    cJSON_AddNumberToObject(event, "time", seconds(time));
    return event;
}

// Each line is flushed, so that a killed VM leaves a whole log.
static void write_line(cJSON *event) {
    char *text = cJSON_PrintUnformatted(event);
    if (!text) memory_exhausted(BUFSIZ);
    fprintf(stream, "%s\n", text);
    fflush(stream);
    cJSON_free(text);
    cJSON_Delete(event);
}

bool events_open(const char *path, const char *java_version, Error *error) {
    if (!output_may_replace(path, FILE_EVENT_LOG, error)) return false;
    if (!(stream = fopen(path, "we"))) return error_errno(error, "Error opening event log '%s'", path);
    cJSON *header = cJSON_CreateObject();
    cJSON_AddStringToObject(header, "format", "heapsift-gc");
    cJSON_AddNumberToObject(header, "version", 1);
    cJSON_AddStringToObject(header, "collector", heap_names()->id);
    cJSON_AddStringToObject(header, "jvm_version", java_version);
    cJSON_AddNumberToObject(header, "heap_max", (double)vm_options.max_heap);
    if (vm_options.max_metaspace != UINT64_MAX)
        cJSON_AddNumberToObject(header, "metaspace_max", (double)vm_options.max_metaspace);
    write_line(header);
    return true;
}

static void add_change(cJSON *event, const char *area, Usage before, Usage after) {
    add_number(event, area, "_before", (double)before.used);
    add_number(event, area, "_after", (double)after.used);
    add_number(event, area, "_capacity", (double)after.capacity);
}

void events_collection(const Collection *c) {
    static const char *const KINDS[] = {
        [EVENT_YOUNG] = "young",        [EVENT_MIXED] = "mixed", [EVENT_FULL] = "full",
        [EVENT_REMARK] = "remark",      [EVENT_PHASE] = "phase", [EVENT_CYCLE] = "cycle",
        [EVENT_CONCURRENT_PHASE] = NULL};
    static const char *const FLAGS[] = {[FAILURE_PROMOTION] = "promotion_failure",
                                        [FAILURE_CONCURRENT_MODE] = "concurrent_mode_failure",
                                        [FAILURE_EVACUATION] = "evacuation_failure"};
    if (!stream || !KINDS[c->kind]) return;
    const HeapUsage *before = &c->before, *after = &c->after;
    cJSON *event = new_event(KINDS[c->kind], c->start);
    cJSON_AddNumberToObject(event, "id", c->id);
    cJSON_AddNumberToObject(event, "duration", seconds(c->end - c->start));
    if (c->kind == EVENT_PHASE) cJSON_AddStringToObject(event, "name", c->title + sizeof "Pause");
    if (c->cause) cJSON_AddStringToObject(event, "cause", diag_cause_name(c->cause));
    if (c->failure) cJSON_AddItemToObject(event, "flags", cJSON_CreateStringArray(&FLAGS[c->failure], 1));
    add_change(event, "heap", (Usage){.used = heap_used(*before)},
               (Usage){heap_used(*after), after->capacity});
    if (heap_names()->young || heap_region_size()) {
        add_change(event, "young", heap_young(*before), heap_young(*after));
        add_change(
            event, "old", (Usage){.used = before->old.used + before->humongous.used},
            (Usage){after->old.used + after->humongous.used, after->capacity - heap_young(*after).capacity});
    }
    add_change(event, "metaspace", (Usage){.used = before->metaspace},
               (Usage){after->metaspace, after->metaspace});
    if (heap_region_size()) cJSON_AddNumberToObject(event, "humongous", (double)after->humongous.used);
    write_line(event);
}

void events_out_of_memory(MemoryArea area, uint64_t requested) {
    if (!stream) return;
    cJSON *event = new_event("out_of_memory", clock_uptime());
    cJSON_AddStringToObject(event, "area",
                            area == AREA_METASPACE ? "metaspace"
                            : area == AREA_DIRECT  ? "direct"
                            : area == AREA_THREADS ? "threads"
                                                   : "heap");
    cJSON_AddNumberToObject(event, "requested", (double)requested);
    write_line(event);
}

void events_exit(void) {
    if (stream) write_line(new_event("exit", clock_uptime()));
}
