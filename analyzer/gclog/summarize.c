#include "analyzer/gclog/summarize.h"

#include "analyzer/gclog/findings.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

// Pauses are counted in bins a thousandth wide: the leading bits of the duration as a float, from 2^-24 s on.
enum { BIN_BITS = 10, BIN_OCTAVES = 40, BIN_COUNT = BIN_OCTAVES << BIN_BITS, FLOAT_FRACTION_BITS = 23 };
#define SHORTEST_BIN 0x1p-24F

// Real logs have a dozen kinds and causes. Any beyond this many are counted as one.
enum { MOST_TALLIES = 64 };

typedef struct {
    uint64_t count;
    double longest;
} Bin;

typedef struct {
    GcSummary *summary;
    const GcSink *also;
    Bin *bins;
    GcLabel kind_labels[GC_KIND_COUNT];
    GcEvidence evidence;
    GcWatch watch, chosen;
    // Of the runs that have times.
    double timed_paused, timed_allocated, timed_promoted;
    bool has_allocation, has_promotion;
} Tallier;

static uint32_t leading_bits(float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits >> (FLOAT_FRACTION_BITS - BIN_BITS);
}

static void add_to_bin(Bin *bins, double duration) {
    uint32_t index = leading_bits(MAX((float)duration, SHORTEST_BIN)) - leading_bits(SHORTEST_BIN);
    Bin *bin = &bins[MIN(index, BIN_COUNT - 1U)];
    bin->count++;
    bin->longest = MAX(bin->longest, duration);
}

// By nearest rank: the shortest pause that this share of all pauses does not exceed.
static void find_percentiles(GcSummary *summary, const Bin *bins) {
    const struct {
        uint64_t thousandths;
        double *value;
    } wanted[] = {{500, &summary->pause_p50},
                  {900, &summary->pause_p90},
                  {990, &summary->pause_p99},
                  {999, &summary->pause_p999}};
    uint64_t seen = bins->count;
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        while (seen * 1000 < summary->pauses * wanted[i].thousandths) seen += (++bins)->count;
        *wanted[i].value = summary->pauses > 0 ? bins->longest : NAN;
    }
}

static void add_to_tally(GcTallies *tallies, const GcLabel *name, double duration) {
    GcTally *tally = tallies->items, *end = tally + tallies->count;
    while (tally < end && memcmp(&tally->name, name, sizeof *name) != 0) tally++;
    if (tally == end && tallies->count == MOST_TALLIES)
        (--tally)->name = gc_label("other");
    else if (tally == end)
        tallies->items[tallies->count++].name = *name;
    tally->count++;
    tally->total += duration;
    tally->max = MAX(tally->max, duration);
}

static int compare_tallies(const void *left, const void *right) {
    const GcTally *a = left, *b = right;
    return a->total != b->total ? COMPARE(b->total, a->total) : strcmp(a->name.text, b->name.text);
}

static void add_pause(Tallier *tallier, const GcEvent *event) {
    GcSummary *summary = tallier->summary;
    summary->pauses++;
    summary->full_gcs += event->kind == GC_FULL;
    summary->pause_total += event->duration;
    summary->pause_max = MAX(summary->pause_max, event->duration);
    add_to_bin(tallier->bins, event->duration);
    bool named = event->kind == GC_PHASE && event->name.text[0];
    add_to_tally(&summary->by_kind, named ? &event->name : &tallier->kind_labels[event->kind],
                 event->duration);
    if (event->cause.text[0]) add_to_tally(&summary->by_cause, &event->cause, event->duration);
}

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
    }
    gc_watch_event(&tallier->watch, event, jvm);
    gc_evidence_add(&tallier->evidence, event, &tallier->watch);
    GcKind kind = event->kind;
    if (gc_is_pause(kind)) add_pause(tallier, event);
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
    find_percentiles(summary, tallier->bins);
    // Phases bring their own names, which should read like those of the other kinds.
    for (size_t i = 0; i < summary->by_kind.count; i++)
        for (char *c = summary->by_kind.items[i].name.text; *c; c++) *c = (char)tolower(*c);
    ARRAY_SORT(&summary->by_kind, compare_tallies);
    ARRAY_SORT(&summary->by_cause, compare_tallies);
    gc_findings_make(summary, &tallier->evidence, &tallier->chosen);
}

GcSummary *gc_summarize(const char *const *paths, size_t count, const GcSink *also, Error *error) {
    const GcSpaceFigures unknown = {GC_UNKNOWN, GC_UNKNOWN, GC_UNKNOWN};
    GcSummary *summary = memory_new(1, sizeof *summary);
    summary->collector = gc_label("unknown");
    summary->heap = summary->young = summary->old = summary->humongous = summary->metaspace = unknown;
    summary->by_kind.items = arena_new(&summary->arena, MOST_TALLIES, sizeof(GcTally));
    summary->by_cause.items = arena_new(&summary->arena, MOST_TALLIES, sizeof(GcTally));
    Tallier tallier = {.summary = summary, .also = also, .bins = memory_new(BIN_COUNT, sizeof(Bin))};
    for (int kind = 0; kind < GC_KIND_COUNT; kind++)
        tallier.kind_labels[kind] = gc_label(GC_KIND_NAMES[kind]);
    bool ok = gc_read(paths, count, (GcSink){accept_event, &tallier}, &summary->notes, error);
    if (ok) conclude(&tallier);
    gc_watch_destroy(&tallier.watch);
    gc_watch_destroy(&tallier.chosen);
    free(tallier.bins);
    if (ok) return summary;
    gc_summary_destroy(summary);
    return NULL;
}
