#include "analyzer/gclog/layout.h"

#include "analyzer/gclog/reader.h"

enum { LEAST_WIDTH = 40, EVENTS_TO_TELL_ORDER = 32 };

// How a text reads as it stands.
typedef struct {
    GcEvent last;
    uint64_t steps_forward, steps_back, sizes, unknown_lines;
} Sample;

static void count_step(void *context, const GcEvent *event, const GcJvm *jvm) {
    (void)jvm;
    Sample *sample = context;
    const GcEvent *last = &sample->last;
    if (event->kind >= GC_STALL) return;
    double step = event->date - last->date;
    if (isnan(step)) step = event->time - last->time;
    step += gc_or_zero(event->duration) - gc_or_zero(last->duration);
    // Of two runs with one collection each, the second may well have it earlier.
    bool has_ids = event->id != GC_UNKNOWN && last->id != GC_UNKNOWN;
    sample->sizes += event->heap.after != GC_UNKNOWN;
    if (has_ids && (event->id != last->id || event->kind != GC_PHASE)) step = (double)(event->id - last->id);
    sample->steps_forward += step > 0;
    sample->steps_back += step < 0;
    sample->last = *event;
}

static Sample sample_of(GcText text, uint64_t events) {
    Sample sample = {.last = GC_BLANK_EVENT};
    GcReadNotes notes = {0};
    // Whatever is wrong with the text shows again when it is read for good.
    Error ignored = {0};
    GcReader reader;
    gc_reader_start(&reader, (GcSink){count_step, &sample}, &notes, &ignored);
    if (gc_reader_read_text(&reader, text, events)) gc_reader_flush(&reader);
    gc_reader_destroy(&reader);
    sample.unknown_lines = notes.unknown_lines.count;
    return sample;
}

// The longest lines, which are the wrapped ones if any are.
typedef struct {
    size_t width;
    uint64_t continued; // Those after which no new line seems to start.
    uint64_t left_open; // Of these, those with a bracket that is not closed.
    uint64_t endings;   // A bit for each of their last characters.
} Margin;

static Margin margin_of(GcText text) {
    Margin margin = {.width = LEAST_WIDTH};
    while (text.at < text.end) {
        GcText line = gc_take_line(&text);
        if (gc_text_length(line) > margin.width) margin = (Margin){.width = gc_text_length(line)};
        if (gc_text_length(line) < margin.width || !gc_line_goes_on(line, text)) continue;
        int depth = 0;
        for (const char *at = line.at; at < line.end; at++) depth += (*at == '[') - (*at == ']');
        margin.continued++;
        margin.endings |= (uint64_t)1 << (gc_is_digit(line.end[-1]) ? '0' : (unsigned char)line.end[-1]) % 64;
        margin.left_open += depth > 0;
    }
    return margin;
}

// The longest lines of a clean log are of one kind, and end alike. Short of a ragged margin, joining must
// explain lines that were not understood.
static bool is_wrapped(GcText text, Margin margin) {
    if (margin.continued == 0) return false;
    bool is_ragged = margin.left_open >= 2 || __builtin_popcountll(margin.endings) >= 3;
    uint64_t unknown = sample_of(text, UINT64_MAX).unknown_lines;
    if (unknown == 0 && !is_ragged) return false;
    char *copy = memory_new(gc_text_length(text), 1);
    uint64_t left = sample_of(gc_lines_unwrap(text, margin.width, copy), UINT64_MAX).unknown_lines;
    free(copy);
    return left < unknown || (left == unknown && is_ragged);
}

static bool is_newest_first(GcText text) {
    Sample sample = sample_of(text, EVENTS_TO_TELL_ORDER);
    if (sample.steps_back != sample.steps_forward) return sample.steps_back > sample.steps_forward;
    // Records of several lines may make no sense at all until they are turned round.
    char *copy = memory_new(gc_text_length(text) + 1, 1);
    uint64_t lines = 0;
    Sample turned = sample_of(gc_lines_reverse(text, copy, &lines), EVENTS_TO_TELL_ORDER);
    free(copy);
    return turned.sizes > sample.sizes && turned.steps_forward >= turned.steps_back &&
           turned.unknown_lines <= sample.unknown_lines;
}

bool gc_layout_mend(GcBlocks *blocks, Error *error) {
    Margin margin = margin_of(blocks->text);
    if (is_wrapped(blocks->text, margin)) gc_blocks_unwrap(blocks, margin.width);
    return !is_newest_first(blocks->text) || gc_blocks_reverse(blocks, error);
}
