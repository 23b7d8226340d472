#include "analyzer/gclog/write.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>
#include <time.h>

// A log can hold millions of events, and printf would take several times as long as reading them.
static char *put_integer(char *at, uint64_t value, int least_digits) {
    char digits[20];
    int count = 0;
    for (; value > 0 || count < least_digits; value /= 10) digits[count++] = (char)('0' + value % 10);
    while (count > 0) *at++ = digits[--count];
    return at;
}

static char *put_seconds(char *at, double seconds) {
    enum { NANOSECONDS = 1000000000 };
    uint64_t whole = (uint64_t)seconds, fraction = (uint64_t)((seconds - (double)whole) * NANOSECONDS + 0.5);
    at = put_integer(at, whole + fraction / NANOSECONDS, 1);
    if (fraction % NANOSECONDS == 0) return at;
    *at++ = '.';
    at = put_integer(at, fraction, 9);
    while (at[-1] == '0') at--;
    return at;
}

static char *put_date(char *at, double date) {
    int64_t milliseconds = (int64_t)(fmax(date, 0) * 1000 + 0.5);
    time_t seconds = (time_t)(milliseconds / 1000);
    struct tm parts;
    gmtime_r(&seconds, &parts);
    const int numbers[] = {
        parts.tm_year + 1900, parts.tm_mon + 1,          parts.tm_mday, parts.tm_hour, parts.tm_min,
        parts.tm_sec,         (int)(milliseconds % 1000)};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        at = put_integer(at, (uint64_t)numbers[i], "4222223"[i] - '0');
        *at++ = "--T::.Z"[i];
    }
    return at;
}

static char *put_flags(char *at, unsigned flags, const char *separator) {
    const char *start = at;
    for (int bit = 0; bit < GC_FLAG_COUNT; bit++)
        if (flags & 1U << bit) at = stpcpy(at == start ? at : stpcpy(at, separator), GC_FLAG_NAMES[bit]);
    return at;
}

static char *put_field(char *at, const GcField *field, const void *owner, const char *flag_separator) {
    const void *value = (const char *)owner + field->offset;
    const int64_t *integer = value;
    const double *number = value;
    switch (field->type) {
    case GC_FIELD_KIND: return stpcpy(at, GC_KIND_NAMES[*(const GcKind *)value]);
    case GC_FIELD_FLAGS: return put_flags(at, *(const unsigned *)value, flag_separator);
    case GC_FIELD_INTEGER: return *integer < 0 ? at : put_integer(at, (uint64_t)*integer, 1);
    case GC_FIELD_SECONDS: return isnan(*number) ? at : put_seconds(at, *number);
    case GC_FIELD_DATE: return isnan(*number) ? at : put_date(at, *number);
    case GC_FIELD_LABEL: return stpcpy(at, ((const GcLabel *)value)->text);
    }
    return at;
}

size_t gc_field_text(const GcField *field, const void *owner, char text[GC_FIELD_TEXT_SIZE]) {
    return (size_t)(put_field(text, field, owner, " ") - text);
}

// More than the names and longest values of all fields.
enum { LINE_SIZE = 4096 };

static void write_object(FILE *file, const char *start, const GcField *fields, size_t count,
                         const void *owner) {
    char line[LINE_SIZE], *at = stpcpy(line, start);
    for (const GcField *field = fields; field < fields + count; field++) {
        bool list = field->type == GC_FIELD_FLAGS;
        bool quoted = field->type != GC_FIELD_INTEGER && field->type != GC_FIELD_SECONDS;
        char *value = stpcpy(stpcpy(stpcpy(at, at[-1] == '{' ? "\"" : ",\""), field->name), "\":");
        if (list) *value++ = '[';
        if (quoted) *value++ = '"';
        char *end = put_field(value, field, owner, "\",\"");
        if (end == value) continue;
        if (quoted) *end++ = '"';
        if (list) *end++ = ']';
        at = end;
    }
    at = stpcpy(at, "}\n");
    fwrite(line, 1, (size_t)(at - line), file);
}

static void write_json_line(GcWriter *writer, const GcEvent *event, const GcJvm *jvm) {
    char start[64] = "{\"event\":\"jvm\"";
    if (event->run != writer->run)
        snprintf(start, sizeof start, "{\"format\":\"" GC_FORMAT_NAME "\",\"version\":%d", GC_FORMAT_VERSION);
    if (event->run != writer->run || memcmp(jvm, &writer->jvm, sizeof *jvm) != 0)
        write_object(writer->file, start, GC_JVM_FIELDS, GC_JVM_FIELD_COUNT, jvm);
    writer->jvm = *jvm;
    write_object(writer->file, "{", GC_EVENT_FIELDS, GC_EVENT_FIELD_COUNT, event);
}

static void write_csv_line(const GcWriter *writer, const GcEvent *event) {
    char line[LINE_SIZE], *at = line;
    for (size_t i = 0; writer->run == 0 && i < GC_EVENT_FIELD_COUNT; i++)
        fprintf(writer->file, "%s%c", GC_EVENT_FIELDS[i].name, i + 1 < GC_EVENT_FIELD_COUNT ? ',' : '\n');
    for (size_t i = 0; i < GC_EVENT_FIELD_COUNT; i++) {
        at += gc_field_text(&GC_EVENT_FIELDS[i], event, at);
        *at++ = i + 1 < GC_EVENT_FIELD_COUNT ? ',' : '\n';
    }
    fwrite(line, 1, (size_t)(at - line), writer->file);
}

static void write_event(void *context, const GcEvent *event, const GcJvm *jvm) {
    GcWriter *writer = context;
    if (writer->format == GC_WRITE_CSV)
        write_csv_line(writer, event);
    else
        write_json_line(writer, event, jvm);
    writer->run = event->run;
}

GcSink gc_writer_sink(GcWriter *writer) {
    return (GcSink){.accept = write_event, .context = writer};
}
