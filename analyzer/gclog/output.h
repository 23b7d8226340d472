// Where the dialects put what they read.
#pragma once

#include "analyzer/gclog/dialect.h"
#include "analyzer/gclog/event.h"
#include "analyzer/gclog/read_notes.h"
#include "analyzer/gclog/repeats.h"
#include "base/error.h"

// A weaker sign of the collector never overrules a stronger one: ParNew suggests CMS, but serves others too.
typedef enum { GC_SIGN_NONE, GC_SIGN_WEAK, GC_SIGN_STRONG, GC_SIGN_STATED } GcSignStrength;

typedef struct {
    const char *collector;
    GcSignStrength strength;
} GcSign;

// How far the log of one JVM run has come.
typedef struct {
    int64_t number;
    uint64_t events;
    bool has_header, timed;
    double last_end, date_origin;
    double latest;             // The furthest end of an event, on the log's own clock.
    int64_t first_id, last_id; // The latter is of the collections that take their ids in turn.
    const char *path;          // Of the last event.
} GcProgress;

// Completes events, drops those that are repeated, tells JVM runs apart, and feeds the sink.
struct GcOutput {
    GcSink sink;
    GcReadNotes *notes;
    GcJvm jvm;                // Dialects write here what they learn.
    const GcDialect *dialect; // The last to have recognised a line.
    // While a line is offered to another dialect, the state of that last one: its waiting events come first.
    void *unflushed;
    const char *path;
    uint64_t line;
    uint64_t events;
    GcProgress run, previous_run;
    GcRepeats repeats;
    bool is_repeating; // The last event was dropped.
    GcSignStrength collector_strength;
    Error *error; // For a dialect to fill, if reading cannot go on.
};

GcOutput gc_output_start(GcSink sink, GcReadNotes *notes, Error *error);
// Flushes the dialect that `unflushed` belongs to, if any. A new event or run does so too.
void gc_output_catch_up(GcOutput *output);
// Fills in what follows from the event's other fields, and passes it on.
void gc_output_event(GcOutput *output, GcEvent *event);
// A JVM has started. Call it after passing on the last one's events.
void gc_output_new_run(GcOutput *output);
void gc_output_sign(GcOutput *output, GcSign sign);
bool gc_output_is_of(const GcOutput *output, const char *collector);
// Counts a GC record that started at `line` and could not be read.
void gc_output_not_understood(GcOutput *output, uint64_t line);

void gc_skipped_add(GcSkipped *skipped, const char *path, uint64_t line);
