#include "analyzer/gclog/read.h"

#include "analyzer/gclog/blocks.h"
#include "analyzer/gclog/dialect.h"
#include "base/memory.h"

#include <cjson/cJSON.h>
#include <math.h>

static const GcDialect *const DIALECTS[] = {&GC_LEGACY_DIALECT, &GC_UNIFIED_DIALECT, &GC_OPENJ9_DIALECT,
                                            &GC_JSON_DIALECT};

// Where Docker's json-file driver, journalctl -o json and log shippers put the line itself.
static const char *const WRAPPER_KEYS[] = {"log", "MESSAGE", "message", "textPayload"};

typedef struct {
    GcOutput output;
    void *states[COUNT_OF(DIALECTS)];
    size_t current; // The dialect to try first.
} Reader;

static void reader_start(Reader *reader, GcSink sink, GcReadNotes *notes, Error *error) {
    *reader = (Reader){.output = gc_output_start(sink, notes, error)};
    for (size_t i = 0; i < COUNT_OF(DIALECTS); i++) reader->states[i] = DIALECTS[i]->create(&reader->output);
}

static void flush_current(Reader *reader) {
    if (DIALECTS[reader->current]->flush) DIALECTS[reader->current]->flush(reader->states[reader->current]);
}

static void reader_destroy(Reader *reader) {
    for (size_t i = 0; i < COUNT_OF(DIALECTS); i++) DIALECTS[i]->destroy(reader->states[i]);
}

static void offer_line(Reader *reader, GcText line) {
    // Rotation by truncating leaves a hole of zeros before the next line.
    while (line.at < line.end && *line.at == '\0') line.at++;
    while (line.end > line.at && (unsigned char)line.end[-1] <= ' ') line.end--;
    if (line.at == line.end) return;
    for (size_t tried = 0; tried < COUNT_OF(DIALECTS); tried++) {
        size_t i = (reader->current + tried) % COUNT_OF(DIALECTS);
        if (tried == 1 && reader->output.dialect) reader->output.unflushed = reader->states[reader->current];
        if (!DIALECTS[i]->read_line(reader->states[i], line)) continue;
        gc_output_catch_up(&reader->output);
        reader->current = i;
        reader->output.dialect = DIALECTS[i];
        return;
    }
    reader->output.unflushed = NULL;
}

static GcText take_line(GcText *text, char line_end) {
    const char *end = memchr(text->at, line_end, gc_text_length(*text));
    GcText line = {text->at, end ? end : text->end};
    text->at = end ? end + 1 : text->end;
    return line;
}

static bool offer_wrapped_line(Reader *reader, GcText line) {
    gc_skip_spaces(&line);
    if (gc_peek(line) != '{' || gc_scan(&(GcText){line.at, line.end}, "{\"event\"")) return false;
    cJSON *object = cJSON_ParseWithLength(line.at, gc_text_length(line));
    const char *inner = NULL;
    for (size_t i = 0; i < COUNT_OF(WRAPPER_KEYS) && !inner; i++)
        inner = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, WRAPPER_KEYS[i]));
    bool wrapped = inner != NULL;
    if (wrapped)
        for (GcText text = {inner, inner + strlen(inner)}; text.at < text.end;)
            offer_line(reader, take_line(&text, '\n'));
    cJSON_Delete(object);
    return wrapped;
}

// Stops early once the output has had `enough` events.
static bool read_block(Reader *reader, const GcBlocks *blocks, uint64_t enough) {
    GcOutput *output = &reader->output;
    for (GcText text = blocks->text; text.at < text.end && output->events < enough;) {
        GcText line = take_line(&text, blocks->line_end);
        output->line++;
        if (!offer_wrapped_line(reader, line)) offer_line(reader, line);
        if (output->error->kind != ERROR_NONE) return false;
    }
    return true;
}

typedef struct {
    const char *path, *name;
    GcBlocks blocks; // Stays open after a look at its start only if it cannot be opened again.
    GcEvent first;
    bool has_events;
    double order;
} Source;

static void keep_first(void *context, const GcEvent *event, const GcJvm *jvm) {
    (void)jvm;
    Source *source = context;
    if (!source->has_events) source->first = *event;
    source->has_events = true;
}

static bool look_at_start(Source *source, Error *error) {
    if (!gc_blocks_open(&source->blocks, source->path, error)) return false;
    Reader reader;
    reader_start(&reader, (GcSink){keep_first, source}, &(GcReadNotes){0}, error);
    reader.output.path = source->name;
    bool ok = read_block(&reader, &source->blocks, 1);
    flush_current(&reader);
    reader_destroy(&reader);
    if (stream_file_size(source->blocks.stream) > 0 && strcmp(source->path, "-") != 0)
        gc_blocks_close(&source->blocks);
    return ok;
}

static int compare_sources(const void *left, const void *right) {
    const Source *a = left, *b = right;
    return a->order != b->order ? COMPARE(a->order, b->order) : strverscmp(a->path, b->path);
}

static bool start_alike(const Source *a, const Source *b) {
    const GcEvent *x = &a->first, *y = &b->first;
    return a->has_events && b->has_events && a->order == b->order && x->time == y->time &&
           x->duration == y->duration && x->id == y->id && x->heap.before == y->heap.before;
}

// Rotation reuses its numbers, so names tell little. Files go by the best clock that they all have.
static bool put_in_order(Source *sources, size_t count, Error *error) {
    bool dated = true, timed = true;
    for (Source *source = sources; source < sources + count; source++) {
        if (!look_at_start(source, error)) return false;
        dated &= !source->has_events || !isnan(source->first.date);
        timed &= !source->has_events || !isnan(source->first.time);
    }
    for (Source *source = sources; source < sources + count; source++) {
        const GcEvent *first = &source->first;
        double by_clock = timed ? first->time : (double)first->id;
        source->order = !source->has_events ? -INFINITY : dated ? first->date : by_clock;
    }
    qsort(sources, count, sizeof *sources, compare_sources);
    for (size_t i = 1; i < count; i++)
        if (start_alike(&sources[i - 1], &sources[i]))
            return error_input(error,
                               "%s and %s are copies of one log, and would be counted twice: give only one",
                               sources[i - 1].name, sources[i].name);
    return true;
}

static bool read_source(Reader *reader, Source *source, Error *error) {
    GcOutput *output = &reader->output;
    GcBlocks *blocks = &source->blocks;
    if (!blocks->stream && !gc_blocks_open(blocks, source->path, error)) return false;
    output->path = source->name;
    output->line = 0;
    while (blocks->text.at < blocks->text.end)
        if (!read_block(reader, blocks, UINT64_MAX) || !gc_blocks_next(blocks, error)) return false;
    if (stream_truncated(blocks->stream)) gc_skipped_add(&output->notes->truncated_files, source->name, 0);
    gc_blocks_close(blocks);
    return true;
}

// Overlapping patterns such as "gc.log gc.log*" name a file twice.
static bool is_repeat(const char *const *paths, size_t index) {
    for (size_t i = 0; i < index; i++)
        if (strcmp(paths[i], paths[index]) == 0) return true;
    return false;
}

static bool refuse_empty(const Reader *reader, const char *first_name, size_t count, Error *error) {
    const GcSkipped *unknown = &reader->output.notes->unknown_lines;
    const char *reason =
        reader->output.jvm.collector.text[0] ? " (the JVM started, but logged no collection)" : "";
    return error_input(error,
                       "no GC events in %s%s%s\n"
                       "To get a GC log, start the JVM with\n"
                       "  JDK 9 and later:  -Xlog:gc*:file=gc.log:time,uptime,level,tags\n"
                       "  JDK 8 and older:  -Xloggc:gc.log -XX:+PrintGCDetails -XX:+PrintGCDateStamps\n"
                       "  OpenJ9:           -Xverbosegclog:gc.log",
                       first_name, count > 1 ? " or the other files" : "",
                       unknown->count > 0 ? " (its only GC lines are cut off or damaged)" : reason);
}

bool gc_read(const char *const *paths, size_t path_count, GcSink sink, GcReadNotes *notes, Error *error) {
    *notes = (GcReadNotes){0};
    error->kind = ERROR_NONE;
    if (path_count == 0) return error_input(error, "no GC log was given");
    Source *sources = memory_new(path_count, sizeof *sources);
    size_t count = 0;
    for (size_t i = 0; i < path_count; i++) {
        if (is_repeat(paths, i)) continue;
        sources[count].path = paths[i];
        sources[count++].name = stream_name_of(paths[i]);
    }
    Reader reader;
    reader_start(&reader, sink, notes, error);
    bool ok = count == 1 || put_in_order(sources, count, error);
    for (size_t i = 0; ok && i < count; i++) {
        // The one event that may come is the last of the file before.
        uint64_t without_events = reader.output.events + 1;
        ok = read_source(&reader, &sources[i], error);
        if (count > 1 && !sources[i].has_events && reader.output.events <= without_events)
            gc_skipped_add(&notes->empty_files, sources[i].name, 0);
    }
    if (ok) flush_current(&reader);
    if (ok && reader.output.events == 0) ok = refuse_empty(&reader, sources[0].name, count, error);
    reader_destroy(&reader);
    for (size_t i = 0; i < count; i++) gc_blocks_close(&sources[i].blocks);
    free(sources);
    return ok;
}
