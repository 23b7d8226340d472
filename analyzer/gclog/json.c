// heapsift's own log: JSON Lines, as docs/gc-logs.md defines it.
#include "analyzer/gclog/dialect.h"
#include "analyzer/gclog/output.h"
#include "base/memory.h"

#include <cjson/cJSON.h>
#include <math.h>

typedef struct {
    GcOutput *output;
    bool has_header;
} JsonLog;

static int find_name(const cJSON *value, const char *const *names, int count) {
    for (int i = 0; cJSON_IsString(value) && i < count; i++)
        if (strcasecmp(value->valuestring, names[i]) == 0) return i;
    return -1;
}

static bool read_field(const GcField *field, const cJSON *value, void *target) {
    double number = cJSON_GetNumberValue(value);
    const char *text = cJSON_GetStringValue(value);
    const cJSON *item;
    switch (field->type) {
    case GC_FIELD_KIND: {
        int kind = find_name(value, GC_KIND_NAMES, GC_KIND_COUNT);
        if (kind >= 0) *(GcKind *)target = (GcKind)kind;
        return kind >= 0;
    }
    case GC_FIELD_FLAGS:
        cJSON_ArrayForEach(item, value) {
            int bit = find_name(item, GC_FLAG_NAMES, GC_FLAG_COUNT);
            if (bit >= 0) *(unsigned *)target |= 1U << bit;
        }
        return cJSON_IsArray(value);
    case GC_FIELD_INTEGER:
        if (!(number >= 0 && number <= GC_LARGEST_SIZE)) return false;
        *(int64_t *)target = (int64_t)number;
        return true;
    case GC_FIELD_SECONDS: *(double *)target = number; return number >= 0 && number <= GC_LARGEST_TIME;
    case GC_FIELD_DATE: return text && gc_scan_date(&(GcText){text, text + strlen(text)}, target);
    case GC_FIELD_LABEL:
        if (text) *(GcLabel *)target = gc_label(text);
        return text != NULL;
    }
    return false;
}

static bool read_fields(const cJSON *object, const GcField *fields, size_t count, void *target) {
    const cJSON *value;
    cJSON_ArrayForEach(value, object) {
        for (const GcField *field = fields; field < fields + count && !cJSON_IsNull(value); field++) {
            if (*value->string != *field->name || strcmp(value->string, field->name) != 0) continue;
            if (!read_field(field, value, (char *)target + field->offset)) return false;
            break;
        }
    }
    return true;
}

static bool has_text(const cJSON *object, const char *key, const char *expected) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    return text && strcmp(text, expected) == 0;
}

// Returns false if the object is not a line of this format.
static bool read_object(JsonLog *log, const cJSON *object) {
    GcOutput *output = log->output;
    bool starts_run = has_text(object, "format", GC_FORMAT_NAME);
    if (starts_run) {
        double version = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object, "version"));
        if (version != GC_FORMAT_VERSION)
            return !error_input(output->error,
                                "%s:%llu: this heapsift reads only version %d of " GC_FORMAT_NAME " logs",
                                output->path, (unsigned long long)output->line, GC_FORMAT_VERSION);
        gc_output_new_run(output);
        log->has_header = true;
    } else if (!log->has_header && output->dialect && output->dialect != &GC_JSON_DIALECT) {
        return false;
    }
    if (starts_run || has_text(object, "event", "jvm"))
        return read_fields(object, GC_JVM_FIELDS, GC_JVM_FIELD_COUNT, &output->jvm);
    GcEvent event = GC_BLANK_EVENT;
    if (!cJSON_GetObjectItemCaseSensitive(object, "event") ||
        !read_fields(object, GC_EVENT_FIELDS, GC_EVENT_FIELD_COUNT, &event) ||
        (gc_is_pause(event.kind) && isnan(event.duration)))
        return false;
    gc_output_event(output, &event);
    return true;
}

static bool read_line(void *state, GcText line) {
    JsonLog *log = state;
    GcOutput *output = log->output;
    line.at = memchr(line.at, '{', gc_text_length(line));
    if (!line.at || (!gc_scan_past(&(GcText){line.at, line.end}, "\"event\"") &&
                     !gc_scan_past(&(GcText){line.at, line.end}, GC_FORMAT_NAME)))
        return false;
    cJSON *object = cJSON_ParseWithLength(line.at, gc_text_length(line));
    bool understood = object && read_object(log, object);
    cJSON_Delete(object);
    if (understood || output->dialect != &GC_JSON_DIALECT) return understood;
    gc_output_not_understood(output, output->line);
    return true;
}

static void *create(GcOutput *output) {
    JsonLog *log = memory_new(1, sizeof *log);
    log->output = output;
    return log;
}

const GcDialect GC_JSON_DIALECT = {.create = create, .read_line = read_line, .destroy = free};
