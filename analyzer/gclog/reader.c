#include "analyzer/gclog/reader.h"

#include "analyzer/gclog/wrapper.h"

static const GcDialect *const DIALECTS[GC_DIALECT_COUNT] = {&GC_LEGACY_DIALECT, &GC_UNIFIED_DIALECT,
                                                            &GC_OPENJ9_DIALECT, &GC_JSON_DIALECT};

void gc_reader_start(GcReader *reader, GcSink sink, GcReadNotes *notes, Error *error) {
    *reader = (GcReader){.output = gc_output_start(sink, notes, error)};
    for (size_t i = 0; i < COUNT_OF(DIALECTS); i++) reader->states[i] = DIALECTS[i]->create(&reader->output);
}

void gc_reader_flush(GcReader *reader) {
    if (DIALECTS[reader->current]->flush) DIALECTS[reader->current]->flush(reader->states[reader->current]);
}

void gc_reader_destroy(GcReader *reader) {
    gc_recording_destroy(&reader->recording);
    gc_repeats_destroy(&reader->output.repeats);
    for (size_t i = 0; i < COUNT_OF(DIALECTS); i++) DIALECTS[i]->destroy(reader->states[i]);
}

static void offer_line(void *context, GcText line) {
    GcReader *reader = context;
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

bool gc_reader_read_text(GcReader *reader, GcText text, uint64_t enough) {
    GcOutput *output = &reader->output;
    uint64_t step = reader->counts_down ? UINT64_MAX : 1;
    while (text.at < text.end && output->events < enough) {
        GcText line = gc_take_line(&text);
        output->line += step;
        if (!gc_wrapper_take_json(line, offer_line, reader)) offer_line(reader, line);
        if (output->error->kind != ERROR_NONE) return false;
    }
    return true;
}

bool gc_reader_read_file(GcReader *reader, GcBlocks *blocks, uint64_t enough) {
    GcOutput *output = &reader->output;
    if (blocks->is_recording) return gc_recording_read(&reader->recording, output, blocks, enough);
    reader->counts_down = blocks->is_reversed;
    output->line = blocks->is_reversed ? blocks->lines + 1 : 0;
    while (blocks->text.at < blocks->text.end && output->events < enough)
        if (!gc_reader_read_text(reader, blocks->text, enough) || !gc_blocks_next(blocks, output->error))
            return false;
    return true;
}
