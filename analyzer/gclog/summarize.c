#include "analyzer/gclog/summarize.h"

#include "analyzer/gclog/findings.h"
#include "analyzer/gclog/pauses.h"

#include <math.h>

typedef struct {
    GcSummary *summary;
    const GcSink *also;
    GcPauses *pauses;
    bool starts_late;
    GcEvidence evidence;
    GcWatch watch, chosen;
    // Of the runs that have times.
    double timed_paused, timed_allocated, timed_promoted;
    bool has_allocation, has_promotion;
} Tallier;

static void add_space(GcSpaceFigures *figures, GcSpace space) {
    figures->peak = MAX(figures->peak, MAX(space.before, space.after));
    figures->peak_after = MAX(figures->peak_after, space.after);
    figures->capacity = MAX(figures->capacity, space.capacity);
}

static bool is_troubled(const GcWatch *watch) {
    const GcRun *run = &watch->run;
    return run->ends_exhausted || run->out_of_memory || run->metaspace_exhausted || watch->dumped;
}

static bool says_more(const GcWatch *later, const GcWatch *earlier) {
    if (earlier->events == 0 || is_troubled(later)) return true;
    return !is_troubled(earlier) &&
           later->run.end - later->run.start >= earlier->run.end - earlier->run.start;
}

static void end_run(Tallier *tallier) {
    GcSummary *summary = tallier->summary;
    GcWatch *watch = &tallier->watch;
    const GcRun *run = &watch->run;
    gc_watch_end(watch);
    summary->runs++;
    summary->allocated += run->allocated;
    summary->allocated_more |= run->allocated_more;
    summary->promoted += watch->promoted;
    tallier->has_allocation |= watch->used != GC_UNKNOWN;
    tallier->has_promotion |= watch->promotions > 0;
    // A lone pause from the middle of a run says nothing about the time between pauses.
    if (run->timed && (watch->events > 1 || run->start < run->end - watch->paused - 1e-3)) {
        summary->elapsed += run->end - run->start;
        tallier->timed_paused += watch->paused;
        tallier->timed_allocated += run->allocated;
        tallier->timed_promoted += watch->promoted;
    }
    if (run->jvm.collector.text[0]) summary->collector = run->jvm.collector;
    if (says_more(watch, &tallier->chosen)) {
        gc_watch_destroy(&tallier->chosen);
        tallier->chosen = *watch;
    } else {
        gc_watch_destroy(watch);
    }
    *watch = (GcWatch){0};
}

static void accept_event(void *context, const GcEvent *event, const GcJvm *jvm) {
    Tallier *tallier = context;
    GcSummary *summary = tallier->summary;
    if (event->run != tallier->watch.run.number) {
        if (tallier->watch.events > 0) end_run(tallier);
        gc_watch_start(&tallier->watch, event->run);
        tallier->watch.starts_late = tallier->starts_late;
    }
    gc_watch_event(&tallier->watch, event, jvm);
    gc_evidence_add(&tallier->evidence, event, &tallier->watch);
    GcKind kind = event->kind;
    if (gc_is_pause(kind)) gc_pauses_add(tallier->pauses, event);
    summary->concurrent_cycles += kind == GC_REMARK || (event->heap.after != GC_UNKNOWN && gc_is_cycle(kind));
    add_space(&summary->heap, event->heap);
    add_space(&summary->young, event->young);
    add_space(&summary->old, event->old);
    add_space(&summary->metaspace, event->metaspace);
    add_space(&summary->humongous, (GcSpace){GC_UNKNOWN, event->humongous, GC_UNKNOWN});
    if (tallier->also) tallier->also->accept(tallier->also->context, event, jvm);
}

static void conclude(Tallier *tallier) {
    GcSummary *summary = tallier->summary;
    end_run(tallier);
    summary->run = gc_watch_result(&tallier->chosen, &summary->arena);
    if (summary->run.jvm.collector.text[0]) summary->collector = summary->run.jvm.collector;
    summary->stalls = tallier->evidence.symptoms[GC_FINDING_STALL].count;
    summary->stall_total = tallier->evidence.symptoms[GC_FINDING_STALL].duration;
    if (summary->elapsed <= 0) summary->elapsed = NAN;
    summary->throughput = 1 - tallier->timed_paused / summary->elapsed;
    if (summary->throughput < 0) summary->throughput = 0;
    // Every collector pauses, so a log without pauses has left them out.
    if (summary->pauses == 0) summary->throughput = NAN;
    summary->allocation_rate = tallier->timed_allocated / summary->elapsed;
    summary->promotion_rate = tallier->timed_promoted / summary->elapsed;
    if (!tallier->has_allocation) summary->allocated = summary->allocation_rate = NAN;
    if (!tallier->has_promotion) summary->promoted = summary->promotion_rate = NAN;
    gc_pauses_conclude(tallier->pauses);
    gc_findings_make(summary, &tallier->evidence, &tallier->chosen);
}

GcSummary *gc_summarize_window(const char *const *paths, size_t count, GcWindow window, const GcSink *also,
                               Error *error) {
    const GcSpaceFigures unknown = {GC_UNKNOWN, GC_UNKNOWN, GC_UNKNOWN};
    GcSummary *summary = memory_new(1, sizeof *summary);
    summary->collector = gc_label("unknown");
    summary->heap = summary->young = summary->old = summary->humongous = summary->metaspace = unknown;
    Tallier tallier = {.summary = summary,
                       .also = also,
                       .pauses = gc_pauses_create(summary),
                       .starts_late = window.from.seconds > 0};
    bool ok = gc_read_window(paths, count, window, (GcSink){accept_event, &tallier}, &summary->notes, error);
    if (ok) conclude(&tallier);
    summary->run.is_recorded = summary->notes.is_recorded;
    gc_watch_destroy(&tallier.watch);
    gc_watch_destroy(&tallier.chosen);
    gc_pauses_destroy(tallier.pauses);
    if (ok) return summary;
    gc_summary_destroy(summary);
    return NULL;
}

GcSummary *gc_summarize(const char *const *paths, size_t count, const GcSink *also, Error *error) {
    return gc_summarize_window(paths, count, (GcWindow){0}, also, error);
}
