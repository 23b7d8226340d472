#include "analyzer/gclog/output.h"

#include "base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static GcProgress new_progress(int64_t number) {
    return (GcProgress){.number = number, .date_origin = NAN, .first_id = GC_UNKNOWN, .last_id = GC_UNKNOWN};
}

GcOutput gc_output_start(GcSink sink, GcReadNotes *notes, Error *error) {
    return (GcOutput){
        .sink = sink, .notes = notes, .jvm = GC_BLANK_JVM, .run = new_progress(1), .error = error};
}

void gc_output_catch_up(GcOutput *output) {
    void *state = output->unflushed;
    output->unflushed = NULL;
    if (state && output->dialect->flush) output->dialect->flush(state);
}

static void next_run(GcOutput *output) {
    output->previous_run = output->run;
    output->run = new_progress(output->run.number + (output->run.events > 0));
    output->collector_strength = GC_SIGN_NONE;
}

void gc_output_new_run(GcOutput *output) {
    gc_output_catch_up(output);
    // A header has several lines that say a JVM started, and the later ones must not undo the earlier.
    if (output->run.events > 0) {
        next_run(output);
        output->jvm = GC_BLANK_JVM;
    }
    output->run.has_header = true;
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
    snprintf(skipped->path, sizeof skipped->path, "%s", path ? path : "");
    skipped->line = line;
}

void gc_output_not_understood(GcOutput *output, uint64_t line) {
    gc_skipped_add(&output->notes->unknown_lines, output->path, line);
}

static void derive_old(int64_t *old, int64_t heap, int64_t young) {
    if (*old == GC_UNKNOWN && young != GC_UNKNOWN && heap >= young) *old = heap - young;
}

// Each of these collections has an id of its own, higher than that of the one before.
static bool takes_id_in_turn(const GcEvent *event) {
    return event->kind <= GC_FULL && event->id != GC_UNKNOWN;
}

static double end_on_own_clock(const GcEvent *event) {
    return (isnan(event->time) ? event->date : event->time) + gc_or_zero(event->duration);
}

// Most events are plainly later than all before them, and need not be looked up.
static bool is_plainly_new(const GcOutput *output, const GcEvent *event) {
    const GcProgress *run = &output->run;
    if (output->is_repeating || run->events == 0) return false;
    // Stalls and ZGC's short pauses that end together may last equally long. The dialect has already dropped
    // a line that is doubled.
    if (event->kind == GC_STALL) return !(end_on_own_clock(event) < run->latest - 1);
    if (event->kind == GC_PHASE && event->heap.after == GC_UNKNOWN && output->dialect == &GC_UNIFIED_DIALECT)
        return !(end_on_own_clock(event) < run->latest - 0.002);
    return end_on_own_clock(event) > run->latest || (takes_id_in_turn(event) && event->id > run->last_id);
}

static bool is_repeat(GcOutput *output, const GcEvent *event, uint64_t key) {
    if (key == 0 || is_plainly_new(output, event)) return false;
    // Two runs of one program can have an event alike by chance. So earlier runs count only where a repeat of
    // them would begin or go on, and only if the event has a clock.
    GcProgress *run = &output->run;
    bool may_be_earlier =
        !isnan(event->date) || (!isnan(event->time) && (output->is_repeating || run->events == 0));
    if (!gc_repeats_has(&output->repeats, key, may_be_earlier ? 0 : output->events - run->events))
        return false;
    // The header that seemed to start a run was repeated too.
    if (run->events == 0) *run = output->previous_run;
    return true;
}

// Threads write their lines a little out of order, so a small step back is no restart.
static bool starts_again(const GcProgress *run, const GcEvent *event) {
    double end = event->time + gc_or_zero(event->duration);
    if (end < run->last_end - 2 || (end < run->last_end / 2 && run->last_end > 0.1)) return true;
    if (takes_id_in_turn(event) && event->id == 0 && run->last_id > 0) return true;
    return run->events > 1 && !run->timed && !(isnan(event->time) && isnan(event->date));
}

// Pauses follow one another, within what the clock's rounding and the writing of a line explain.
static bool is_misplaced(const GcOutput *output, const GcEvent *event, bool is_restart) {
    const double slack = 0.05;
    const GcProgress *run = &output->run;
    if (!gc_is_pause(event->kind) || run->events == 0) return false;
    // A file of a rotated set may begin in the middle of another run. A line of the same file may not.
    if (is_restart)
        return run->timed && run->path == output->path &&
               (event->id == GC_UNKNOWN ? event->time > GC_LATEST_FIRST_EVENT : event->id > 0);
    if (takes_id_in_turn(event) && event->id <= run->last_id) return true;
    return event->time + event->duration < run->last_end - slack;
}

// Gives an event that has only a date its time, and starts a new run where the clock has started again.
static void place_in_run(GcOutput *output, GcEvent *event) {
    GcProgress *run = &output->run;
    double own_end = end_on_own_clock(event);
    bool from_date = isnan(event->time);
    if (from_date) event->time = event->date - run->date_origin;
    bool is_restart = starts_again(run, event);
    if (is_misplaced(output, event, is_restart))
        gc_skipped_add(&output->notes->misplaced, output->path, output->line);
    if (is_restart) {
        next_run(output);
        if (from_date) event->time = NAN;
    }
    run->path = output->path;
    if (own_end > run->latest) run->latest = own_end;
    if (isnan(event->time) && !isnan(event->date)) event->time = run->last_end;
    if (isnan(event->time)) return;
    run->timed = true;
    // To the microsecond, which is all that a date in a double holds.
    event->time = event->time > 0 ? (double)(int64_t)(event->time * 1e6 + 0.5) / 1e6 : 0;
    if (!isnan(event->date) && (!from_date || isnan(run->date_origin)))
        run->date_origin = event->date - event->time;
    run->last_end = event->time + gc_or_zero(event->duration);
}

static void follow_ids(GcOutput *output, const GcEvent *event) {
    GcProgress *run = &output->run;
    if (takes_id_in_turn(event)) run->last_id = event->id;
    if (event->id == GC_UNKNOWN || run->first_id != GC_UNKNOWN) return;
    run->first_id = event->id;
    // One of ZGC's minor collections may end before the major one that began first.
    if (event->id > 0 && !(event->kind == GC_YOUNG_CYCLE && run->has_header))
        gc_skipped_add(&output->notes->late_starts, output->path, 0);
}

// Numbers that were each in range may add up to one that is not, in a damaged log.
static void forget_absurd_values(GcEvent *event) {
    int64_t *sums[] = {&event->heap.before,    &event->heap.after,   &event->heap.capacity,
                       &event->old.capacity,   &event->young.before, &event->young.after,
                       &event->young.capacity, &event->old.before,   &event->old.after,
                       &event->humongous,      &event->live,         &event->id};
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        if (*sums[i] > (int64_t)GC_LARGEST_SIZE) *sums[i] = GC_UNKNOWN;
    double *seconds[] = {&event->time, &event->date, &event->duration, &event->user, &event->system};
    for (size_t i = 0; i < COUNT_OF(seconds); i++)
        if (*seconds[i] > GC_LARGEST_TIME) *seconds[i] = NAN;
    if (event->date < 0) event->date = NAN;
    // A concurrent cycle's phases share its pauses' id. Phases are rounded to a tenth of a millisecond.
    if (event->phase.text[0] &&
        !(gc_is_pause(event->kind) && event->phase_duration <= event->duration + 1e-4)) {
        event->phase = GC_BLANK_EVENT.phase;
        event->phase_duration = NAN;
    }
}

void gc_output_event(GcOutput *output, GcEvent *event) {
    gc_output_catch_up(output);
    if (event->kind == GC_EXIT && output->run.events == 0) return;
    uint64_t key = gc_repeats_key(event);
    if ((output->is_repeating = is_repeat(output, event, key))) return;
    if (!isnan(end_on_own_clock(event)) && gc_repeats_has_long_ago(&output->repeats, key))
        error_input(output->error,
                    "%s:%" PRIu64
                    ": the log repeats a part of itself from too far back to be merged; give each "
                    "part once",
                    output->path, output->line);
    gc_repeats_add(&output->repeats, key);
    place_in_run(output, event);
    follow_ids(output, event);
    derive_old(&event->old.before, event->heap.before, event->young.before);
    derive_old(&event->old.after, event->heap.after, event->young.after);
    derive_old(&event->old.capacity, event->heap.capacity, event->young.capacity);
    forget_absurd_values(event);
    event->run = output->run.number;
    output->events++;
    output->run.events++;
    output->sink.accept(output->sink.context, event, &output->jvm);
}
