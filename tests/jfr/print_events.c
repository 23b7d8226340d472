// Prints each event of a recording as a line of JSON, for comparison with the JDK's jfr tool. Only the named
// types come with their fields, in which times are seconds.
#include "analyzer/jfr/reader.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

// Enough for a frame's class and its name. Loaders and root chains go on and on.
enum { DEEPEST = 5 };

static void print_struct(JfrValue value, unsigned depth);

static void print_text(JfrValue owner, const char *name) {
    Arena arena = {0};
    putchar('"');
    for (const char *at = jfr_text(owner, name, &arena); *at; at++)
        printf((unsigned char)*at < ' ' || strchr("\"\\", *at) ? "\\u%04x" : "%c", *at);
    putchar('"');
    arena_destroy(&arena);
}

static void print_field(JfrValue owner, const JfrField *field, unsigned depth) {
    const JfrType *type = field->type->field_count == 1 ? field->type->fields[0].type : field->type;
    if (field->is_array) {
        JfrList list = jfr_list(owner, field->name);
        putchar('[');
        for (JfrValue element; jfr_next(&list, &element);) {
            print_struct(element, depth + 1);
            if (list.count > 0) putchar(',');
        }
        putchar(']');
    } else if (type->kind == JFR_STRING) {
        print_text(owner, field->name);
    } else if (type->kind == JFR_STRUCT) {
        print_struct(jfr_field(owner, field->name), depth + 1);
    } else if (field->is_in_ticks || field->per_second > 0) {
        printf("{\"span\":%.9f,\"date\":%.6f}", fmax(jfr_seconds(owner, field->name), -1),
               fmax(jfr_date(owner, field->name), -1));
    } else {
        printf("%" PRId64, jfr_integer(owner, field->name));
    }
}

static void print_struct(JfrValue value, unsigned depth) {
    if (!value.type) return (void)printf("null");
    putchar('{');
    for (size_t i = 0; depth < DEEPEST && i < value.type->field_count; i++) {
        printf("%s\"%s\":", i ? "," : "", value.type->fields[i].name);
        print_field(value, &value.type->fields[i], depth);
    }
    putchar('}');
}

static void print_event(void *types, JfrValue event) {
    printf("{\"type\":\"%s\"", event.type->name);
    for (char **type = types; *type; type++)
        if (strcmp(*type, event.type->name) == 0) {
            printf(",\"values\":");
            print_struct(event, 0);
        }
    puts("}");
}

int main(int count, char **arguments) {
    if (count < 2) return fputs("usage: print_jfr_events RECORDING [TYPE...]\n", stderr), ERROR_INPUT;
    Error error;
    Stream *stream = stream_open(arguments[1], &error);
    JfrReader *reader = jfr_open(stream, NULL, 0);
    bool ok = stream != NULL;
    for (const JfrChunk *chunk; ok && (ok = jfr_next_chunk(reader, &chunk, &error)) && chunk;)
        ok = jfr_read_events(reader, &(JfrHandler){NULL, print_event}, 1, arguments + 2, &error);
    ok = ok && jfr_check_readable(reader, &error);
    if (!ok) fprintf(stderr, "%s\n", error.message);
    jfr_close(reader);
    stream_close(stream);
    return ok ? 0 : (int)error.kind;
}
