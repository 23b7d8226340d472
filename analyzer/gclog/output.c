#include "analyzer/gclog/output.h"

#include "analyzer/gclog/dialect.h"

#include <math.h>

GcOutput gc_output_start(GcSink sink, GcReadNotes *notes, Error *error) {
    return (GcOutput){
        .sink = sink, .notes = notes, .jvm = GC_BLANK_JVM, .run = 1, .date_origin = NAN, .error = error};
}

void gc_output_catch_up(GcOutput *output) {
    void *state = output->unflushed;
    output->unflushed = NULL;
    if (state && output->dialect->flush) output->dialect->flush(state);
}

static void next_run(GcOutput *output) {
    output->run += output->run_events > 0;
    output->run_events = 0;
    output->last_end = 0;
    output->timed = false;
    output->date_origin = NAN;
    output->collector_strength = GC_SIGN_NONE;
}

void gc_output_new_run(GcOutput *output) {
    gc_output_catch_up(output);
    // A header has several lines that say a JVM started, and the later ones must not undo the earlier.
    if (output->run_events == 0) return;
    next_run(output);
    output->jvm = GC_BLANK_JVM;
}

void gc_output_sign(GcOutput *output, GcSign sign) {
    if (sign.strength <= output->collector_strength) return;
    output->collector_strength = sign.strength;
    output->jvm.collector = gc_label(sign.collector);
}

bool gc_output_is_of(const GcOutput *output, const char *collector) {
    return strcmp(output->jvm.collector.text, collector) == 0;
}

void gc_skipped_add(GcSkipped *skipped, const char *path, uint64_t line) {
    if (skipped->count++ > 0) return;
    skipped->path = path;
    skipped->line = line;
}

void gc_output_not_understood(GcOutput *output, uint64_t line) {
    gc_skipped_add(&output->notes->unknown_lines, output->path, line);
}

static void derive_old(int64_t *old, int64_t heap, int64_t young) {
    if (*old == GC_UNKNOWN && young != GC_UNKNOWN && heap >= young) *old = heap - young;
}

// Gives an event that has only a date its time, and starts a new run where the clock has started again.
static void place_in_run(GcOutput *output, GcEvent *event) {
    bool from_date = isnan(event->time);
    if (from_date) event->time = event->date - output->date_origin;
    double end = event->time + gc_or_zero(event->duration);
    // Threads write their lines a little out of order, so a small step back is no restart.
    bool went_back = end < output->last_end - 2 || (end < output->last_end / 2 && output->last_end > 0.1);
    bool gains_clock =
        output->run_events > 1 && !output->timed && !(isnan(event->time) && isnan(event->date));
    if (went_back || gains_clock) {
        next_run(output);
        if (from_date) event->time = NAN;
    }
    if (isnan(event->time) && !isnan(event->date)) event->time = output->last_end;
    if (isnan(event->time)) return;
    output->timed = true;
    // To the microsecond, which is all that a date in a double holds.
    event->time = event->time > 0 ? (double)(int64_t)(event->time * 1e6 + 0.5) / 1e6 : 0;
    if (!isnan(event->date) && (!from_date || isnan(output->date_origin)))
        output->date_origin = event->date - event->time;
    output->last_end = event->time + gc_or_zero(event->duration);
}

// Numbers that were each in range may add up to one that is not, in a damaged log.
static void forget_absurd_values(GcEvent *event) {
    for (const GcField *field = GC_EVENT_FIELDS; field < GC_EVENT_FIELDS + GC_EVENT_FIELD_COUNT; field++) {
        void *value = (char *)event + field->offset;
        int64_t *integer = value;
        double *seconds = value;
        if (field->type == GC_FIELD_INTEGER && *integer > (int64_t)GC_LARGEST_SIZE) *integer = GC_UNKNOWN;
        if (field->type == GC_FIELD_SECONDS && *seconds > GC_LARGEST_TIME) *seconds = NAN;
        if (field->type == GC_FIELD_DATE && (*seconds < 0 || *seconds > GC_LARGEST_TIME)) *seconds = NAN;
    }
}

void gc_output_event(GcOutput *output, GcEvent *event) {
    gc_output_catch_up(output);
    if (event->kind == GC_EXIT && output->run_events == 0) return;
    place_in_run(output, event);
    derive_old(&event->old.before, event->heap.before, event->young.before);
    derive_old(&event->old.after, event->heap.after, event->young.after);
    derive_old(&event->old.capacity, event->heap.capacity, event->young.capacity);
    forget_absurd_values(event);
    event->run = output->run;
    output->events++;
    output->run_events++;
    output->sink.accept(output->sink.context, event, &output->jvm);
}
