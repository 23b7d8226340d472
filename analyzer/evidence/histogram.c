// Class histograms, as `jcmd GC.class_histogram`, `jmap -histo` and -XX:+PrintClassHistogram print them:
//
//        1:         35669       22314472  [B (java.base@21.0.5)
//     Total         63121       23467344
#include "analyzer/evidence/fields.h"
#include "analyzer/evidence/report.h"
#include "analyzer/heap/names.h"

#include <strings.h>

enum { LONGEST_NAME = 2048, MOST_CLASSES = 500000 };

typedef struct {
    bool has_begun, has_heading, has_total;
    uint64_t rank, row_count;
    uint64_t passing_objects, builders, filler_objects, filler_bytes;
} State;

typedef struct {
    uint64_t rank, objects, bytes;
    GcText name, module;
} Row;

static bool scan_row(GcText line, Row *row) {
    if (!gc_is_digit(gc_peek(line)) || !field_count(&line, &row->rank) || !gc_scan(&line, ":") ||
        (gc_peek(line) != ' ' && gc_peek(line) != '\t') || !field_count(&line, &row->objects) ||
        !field_count(&line, &row->bytes) || (gc_peek(line) != ' ' && gc_peek(line) != '\t'))
        return false;
    row->name = field_word(&line);
    row->module = field_trim(line);
    return row->bytes >= row->objects && !gc_is_digit(gc_peek(row->name)) && gc_text_length(row->name) > 0 &&
           (row->module.at == row->module.end || *row->module.at == '(');
}

static bool is_heading(GcText line) {
    return (gc_peek(line) | 0x20) == 'n' &&
           (report_has(line, "#instances") || report_has(line, "#INSTANCES"));
}

// `head` and `grep` may have taken the heading and the total away.
static bool begins(GcText line, const void *open) {
    const State *state = open;
    Row row;
    return is_heading(line) || (scan_row(line, &row) && (!state || state->has_total ||
                                                         (!state->has_heading && row.rank <= state->rank)));
}

static Histogram *open_histogram(const Report *report) {
    return &report->into->histograms.items[report->into->histograms.count - 1];
}

static bool is_filler(const Knowledge *knowledge, const char *name) {
    const Mention *mentions = knowledge->mentions.items;
    uint64_t first = map_get(&knowledge->first_mentions, map_text_key(name));
    for (uint32_t at = first == MAP_MISSING ? 0 : (uint32_t)first; at; at = mentions[at].next)
        if (mentions[at].set == CLASSES_FILLER && !mentions[at].field) return true;
    return false;
}

static bool is_own(const Knowledge *knowledge, const char *name) {
    Origin origin = ORIGIN_APPLICATION;
    packages_find(&knowledge->origins, name, &origin);
    return origin != ORIGIN_PLATFORM && !strchr(name, '[') && !name_lambda_part(name);
}

static void take_row(Report *report, State *state, Row row) {
    Measurements *into = report->into;
    Histogram *histogram = open_histogram(report);
    histogram->is_partial |= row.rank != ++state->row_count;
    state->rank = row.rank;
    if (into->class_names.count >= MOST_CLASSES) {
        report->refusal = "its histograms have more than 500,000 classes";
        return;
    }
    char name[LONGEST_NAME + 1];
    size_t length = MIN(gc_text_length(row.name), (size_t)LONGEST_NAME);
    memcpy(name, row.name.at, length);
    name[length] = '\0';
    size_t known = into->class_names.count;
    uint32_t number = measurements_class(into, name);
    if (number >= known && is_own(report->knowledge, into->class_names.items[number]))
        map_put(&into->own_classes, number, 0);
    JvmIdentity *jvm = &report_source(report)->jvm;
    if (!jvm->java_version && gc_scan(&row.module, "(java.base@"))
        jvm->java_version = field_version(row.module, &into->arena);
    if (*name == 'j' || *name == '[') {
        const char *spelled = into->class_names.items[number];
        if (knowledge_has_word(report->knowledge, WORDS_PASSING_CLASSES, spelled))
            state->passing_objects += row.objects;
        if (knowledge_has_word(report->knowledge, WORDS_BUILDER_CLASSES, spelled))
            state->builders += row.objects;
        // Fillers are gaps between objects. One that is an int[] cannot be told from the program's own.
        if (strchr(spelled, '.') && is_filler(report->knowledge, spelled)) {
            state->filler_objects += row.objects;
            state->filler_bytes += row.bytes;
            return;
        }
    }
    ARRAY_PUSH(&histogram->rows, (ClassCount){number, row.objects, row.bytes});
    histogram->objects += row.objects;
    histogram->bytes += row.bytes;
}

static void take(Report *report, GcText line) {
    State *state = report->state;
    if (!state->has_begun) {
        measurements_add_histogram(report->into, NAN);
        state->has_begun = true;
        state->has_heading = is_heading(line);
    }
    if (state->has_total) return;
    Row row;
    uint64_t objects, bytes;
    if (scan_row(line, &row)) take_row(report, state, row);
    if (gc_text_length(line) < sizeof "Total" || strncasecmp(line.at, "Total", strlen("Total")) != 0) return;
    line.at += strlen("Total");
    gc_scan(&line, " :");
    if (!field_count(&line, &objects) || !field_count(&line, &bytes)) return;
    Histogram *histogram = open_histogram(report);
    state->has_total = true;
    histogram->is_partial |= histogram->bytes + state->filler_bytes < bytes;
    histogram->objects = MAX(histogram->objects, objects - MIN(objects, state->filler_objects));
    histogram->bytes = MAX(histogram->bytes, bytes - MIN(bytes, state->filler_bytes));
}

// The output does not say whether a collection came first, but next to no iterator outlives one. A program
// may well keep its StringBuilders, so those count only against jmap, which collects only if it is told to.
static bool seems_to_have_garbage(const Report *report, const State *state, uint64_t objects) {
    enum { LEAST_OBJECTS = 500, PASSING_ONE_IN = 1000, BUILDERS_ONE_IN = 200 };
    return (state->passing_objects >= MAX(LEAST_OBJECTS, objects / PASSING_ONE_IN)) ||
           (!report->is_from_jcmd && state->builders >= MAX(LEAST_OBJECTS, objects / BUILDERS_ONE_IN));
}

static void end(Report *report) {
    const State *state = report->state;
    Histogram *histogram = open_histogram(report);
    histogram->is_partial |= !state->has_total;
    histogram->is_garbage_guessed = report->garbage == GARBAGE_UNKNOWN;
    histogram->has_garbage = histogram->is_garbage_guessed
                                 ? seems_to_have_garbage(report, state, histogram->objects)
                                 : report->garbage == GARBAGE_COUNTED;
    if (histogram->rows.count == 0) report_source(report)->set_aside = "the histogram has no rows";
}

const ReportFormat HISTOGRAM_FORMAT = {SOURCE_HISTOGRAM,      sizeof(State), begins, take, end,
                                       .ends_at_a_date = true};
