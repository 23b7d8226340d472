#include "analyzer/gclog/findings.h"

#include "analyzer/gclog/advice.h"
#include "analyzer/gclog/scan.h"
#include "base/text.h"

#include <limits.h>
#include <math.h>
#include <string.h>

// Times are logged in hundredths of a second, so shorter pauses prove nothing.
static bool is_starved(const GcEvent *event) {
    return event->real >= 0.1 && event->real > 2 * (event->user + event->system) + 0.05;
}

static void add_symptom(GcSymptom *symptom, const GcEvent *event) {
    if (symptom->count++ == 0) symptom->first = symptom->longest = *event;
    if (event->duration > symptom->longest.duration) symptom->longest = *event;
    symptom->duration += gc_or_zero(event->duration);
    symptom->full_gcs += event->kind == GC_FULL;
}

void gc_evidence_add(GcEvidence *evidence, const GcEvent *event, const GcWatch *watch) {
    GcMotive motive = watch->motive;
    const bool shows[GC_FINDING_KINDS] = {
        [GC_FINDING_OUT_OF_MEMORY] = event->kind == GC_OUT_OF_MEMORY,
        [GC_FINDING_METASPACE] = motive == GC_FOR_METASPACE,
        [GC_FINDING_PROMOTION_FAILURE] = event->flags & GC_PROMOTION_FAILURE,
        [GC_FINDING_CONCURRENT_MODE_FAILURE] =
            event->flags & GC_CONCURRENT_MODE_FAILURE || event->kind == GC_DEGENERATED,
        [GC_FINDING_EVACUATION_FAILURE] = event->flags & GC_EVACUATION_FAILURE,
        [GC_FINDING_STALL] = event->kind == GC_STALL,
        [GC_FINDING_HUMONGOUS] = motive == GC_FOR_HUMONGOUS,
        [GC_FINDING_SYSTEM_GC] = motive == GC_FOR_APPLICATION,
        [GC_FINDING_STARVED_PAUSE] = is_starved(event),
    };
    for (int kind = 0; kind < GC_FINDING_KINDS; kind++)
        if (shows[kind]) add_symptom(&evidence->symptoms[kind], event);
    if (watch->thrash.count > evidence->worst_thrash.count) {
        evidence->worst_thrash = watch->thrash;
        evidence->thrash_heap_max = watch->run.heap_max;
    }
}

typedef struct {
    GcSummary *summary;
    const GcEvidence *evidence;
    const GcWatch *watch;
    const GcSymptom *symptom; // Of the kind at hand.
    Arena *arena;
    GcFinding finding; // Starts out with the symptom's count and time, and as a warning.
} Inquiry;

// Sets the finding's evidence, unless there is nothing to report.
typedef void Examine(Inquiry *inquiry);

#define SAY(inquiry, ...) ((inquiry)->finding.evidence = arena_format((inquiry)->arena, __VA_ARGS__))
#define ADD(inquiry, format, ...) SAY(inquiry, "%s " format, (inquiry)->finding.evidence, __VA_ARGS__)

static ShortText size_text(double bytes) {
    return text_bytes((uint64_t)fmin(fmax(bytes, 0), 0x1p62));
}

static const char *counted(Inquiry *inquiry, uint64_t count, const char *noun) {
    return arena_format(inquiry->arena, "%s %s%s", text_count(count).text, noun, count == 1 ? "" : "s");
}

static void set_time(Inquiry *inquiry, const GcEvent *event) {
    inquiry->finding.run = event->run;
    inquiry->finding.time = event->time;
    inquiry->finding.date = event->date;
}

static void set_time_in_run(Inquiry *inquiry, double time) {
    const GcRun *run = &inquiry->summary->run;
    inquiry->finding.run = run->number;
    inquiry->finding.time = run->timed ? time : NAN;
    inquiry->finding.date = run->start_date + (inquiry->finding.time - run->start);
}

// "3 pauses <did something>. They took 1.2 s, the longest 800 ms."
static void describe_symptom(Inquiry *inquiry, const char *noun, const char *what) {
    const GcSymptom *symptom = inquiry->symptom;
    SAY(inquiry, "%s %s.", counted(inquiry, symptom->count, noun), what);
    if (symptom->duration <= 0) return;
    if (symptom->count == 1 || isnan(symptom->longest.duration))
        ADD(inquiry, "That took %s.", text_duration(symptom->duration).text);
    else
        ADD(inquiry, "They took %s in all, and the longest %s.", text_duration(symptom->duration).text,
            text_duration(symptom->longest.duration).text);
    if (symptom->full_gcs > 0)
        ADD(inquiry, "This led to %s.", counted(inquiry, symptom->full_gcs, "full collection"));
}

static void examine_out_of_memory(Inquiry *inquiry) {
    const GcEvent *first = &inquiry->symptom->first;
    if (inquiry->symptom->count == 0) return;
    inquiry->finding.severity = GC_CRITICAL;
    SAY(inquiry, "%s failed for good.", counted(inquiry, inquiry->symptom->count, "allocation"));
    if (first->area.text[0]) ADD(inquiry, "What ran out: %s.", first->area.text);
    if (first->requested != GC_UNKNOWN)
        ADD(inquiry, "The %srequest was for %s.", inquiry->symptom->count > 1 ? "first " : "",
            size_text((double)first->requested).text);
}

static void examine_thrash(Inquiry *inquiry) {
    const GcThrash *thrash = &inquiry->evidence->worst_thrash;
    if (thrash->count < GC_LEAST_THRASH) return;
    inquiry->finding.severity = GC_CRITICAL;
    inquiry->finding.count = thrash->count;
    set_time(inquiry, &thrash->first);
    SAY(inquiry, "%s in a row freed %s each on average, and left %s of %s in use.",
        counted(inquiry, thrash->count, thrash->first.kind == GC_CYCLE ? "cycle" : "full collection"),
        size_text(thrash->freed / (double)thrash->count).text,
        size_text((double)thrash->last.heap.after).text,
        size_text((double)inquiry->evidence->thrash_heap_max).text);
    if (!isnan(thrash->first.time) && thrash->paused > 0 && thrash->end > thrash->start)
        ADD(inquiry, "They took %s of %s.",
            text_percent(fmin(1, thrash->paused / (thrash->end - thrash->start))).text,
            text_duration(thrash->end - thrash->start).text);
    const GcRun *run = &inquiry->summary->run;
    if (!run->ends_in_thrash || thrash->first.run != run->number || thrash->start != run->thrash_time) return;
    int64_t last = inquiry->watch->used;
    if ((double)last >= 0.9 * (double)thrash->last.heap.after)
        ADD(inquiry, "%s", "The log ends with the heap as full.");
    else
        ADD(inquiry, "Later the heap fell to %s, as it does when an `OutOfMemoryError` ends the work.",
            size_text((double)last).text);
}

static const char *pace_text(Inquiry *inquiry, double slope, double length) {
    static const struct {
        double seconds;
        const char *name;
    } UNITS[] = {{3600, "an hour"}, {60, "a minute"}, {1, "a second"}};
    size_t i = 0;
    while (i + 1 < COUNT_OF(UNITS) && length < UNITS[i].seconds) i++;
    return arena_format(inquiry->arena, "%s %s", size_text(slope * UNITS[i].seconds).text, UNITS[i].name);
}

static void describe_rise(Inquiry *inquiry, const GcTrend *trend) {
    const GcRun *run = &inquiry->summary->run;
    double length = trend->rise_end - trend->rise_time;
    if (run->timed && length > 0 && trend->end > trend->base)
        ADD(inquiry, "That takes about %s of the run's %s, at %s on average.", text_duration(length).text,
            text_duration(run->end - run->start).text,
            pace_text(inquiry, (double)(trend->end - trend->base) / length, length));
    if (trend->time_left > 0)
        ADD(inquiry, "If the rise goes on, the limit of %s is reached about %s after the log ends.",
            size_text((double)trend->limit).text, text_duration(trend->time_left).text);
}

static void examine_floor(Inquiry *inquiry) {
    enum { LEAST_MEASURED = 5 };
    const GcRun *run = &inquiry->summary->run;
    const GcTrend *floor = &run->floor;
    bool near_limit = run->ends_in_thrash || (double)floor->end > 0.8 * (double)floor->limit;
    // A late step that leaves plenty of room is just work.
    if (floor->shape != GC_SHAPE_CLIMB && !(floor->shape == GC_SHAPE_SPIKE && near_limit)) return;
    // Every application grows while it starts, so a small rise must have been measured after that, or often.
    bool is_later = floor->startup.bytes != GC_UNKNOWN && floor->later_measured >= 2;
    if (!is_later && floor->measured_count < LEAST_MEASURED &&
        (double)(floor->end - floor->base) < 0.2 * (double)floor->limit)
        return;
    inquiry->finding.count = floor->measured_count;
    inquiry->finding.severity = near_limit                                        ? GC_CRITICAL
                                : floor->time_left > 20 * (run->end - run->start) ? GC_NOTE
                                                                                  : GC_WARNING;
    set_time_in_run(inquiry, floor->rise_time);
    SAY(inquiry, "What survives collection of the old generation %s from about %s to %s%s.",
        floor->shape == GC_SHAPE_SPIKE       ? "shoots up late,"
        : floor->startup.bytes == GC_UNKNOWN ? "climbs"
                                             : "climbs after start-up,",
        size_text((double)floor->base).text, floor->final.exact ? "" : "about ",
        size_text((double)floor->end).text);
    describe_rise(inquiry, floor);
}

static void examine_metaspace(Inquiry *inquiry) {
    // Any sizeable application passes the first thresholds while it starts, at the cost of a concurrent
    // cycle.
    enum { LEAST_COLLECTIONS = 3 };
    const GcRun *run = &inquiry->summary->run;
    const GcTrend *trend = &run->metaspace;
    const GcSymptom *symptom = inquiry->symptom;
    if (symptom->count < LEAST_COLLECTIONS && symptom->full_gcs == 0 && !run->metaspace_exhausted) return;
    bool climbs = trend->shape == GC_SHAPE_CLIMB;
    inquiry->finding.severity = run->metaspace_exhausted      ? GC_CRITICAL
                                : climbs || symptom->full_gcs ? GC_WARNING
                                                              : GC_NOTE;
    if (symptom->count == 0) set_time(inquiry, &run->failure);
    if (symptom->count > 0) describe_symptom(inquiry, "collection", "ran because metaspace had grown");
    if (symptom->count == 0)
        SAY(inquiry, "%s", "Metaspace reached its limit.");
    else if (run->metaspace_exhausted)
        ADD(inquiry, "%s", "Metaspace reached its limit.");
    if (!climbs) return;
    ADD(inquiry, "Its use climbs from about %s to %s.", size_text((double)trend->base).text,
        size_text((double)trend->end).text);
    describe_rise(inquiry, trend);
}

static void examine_humongous(Inquiry *inquiry) {
    const GcSummary *summary = inquiry->summary;
    const GcSymptom *symptom = inquiry->symptom;
    if (symptom->count == 0) return;
    if (symptom->full_gcs == 0 && symptom->count * 20 < summary->pauses) inquiry->finding.severity = GC_NOTE;
    describe_symptom(inquiry, "collection", "had to make room for a humongous object");
    if (summary->humongous.peak_after > 0)
        ADD(inquiry, "The regions of such objects took up to %s.",
            size_text((double)summary->humongous.peak_after).text);
}

static void examine_system_gc(Inquiry *inquiry) {
    if (inquiry->symptom->count == 0) return;
    if (inquiry->symptom->full_gcs <= 1) inquiry->finding.severity = GC_NOTE;
    describe_symptom(inquiry, "collection", "ran because of `System.gc()`");
}

// Promotion is premature when much is promoted and most of it then dies.
static void examine_promotion(Inquiry *inquiry) {
    enum { LEAST_YOUNG_COLLECTIONS = 10, LEAST_OLD_COLLECTIONS = 3 };
    const GcWatch *watch = inquiry->watch;
    const GcRun *run = &inquiry->summary->run;
    double share = watch->promoted / run->allocated, stayed = run->survival * run->allocated;
    if (run->ends_exhausted || run->allocated_more || watch->promotions < LEAST_YOUNG_COLLECTIONS ||
        watch->old_collections < LEAST_OLD_COLLECTIONS || !(share >= 0.1) || !(stayed < watch->promoted / 3))
        return;
    inquiry->finding.count = watch->promotions;
    set_time_in_run(inquiry, run->samples[0].time);
    SAY(inquiry,
        "Young collections promoted about %s, which is %s of all allocation, and about %s of it died in the "
        "old "
        "generation.",
        size_text(watch->promoted).text, text_percent(fmin(share, 1)).text,
        text_percent(1 - stayed / watch->promoted).text);
}

static void examine_starved(Inquiry *inquiry) {
    const GcEvent *longest = &inquiry->symptom->longest;
    if (inquiry->symptom->count == 0) return;
    if (longest->real < 1) inquiry->finding.severity = GC_NOTE;
    SAY(inquiry, "%s took over twice as long as the CPU time used. The longest took %s, with %s of CPU time.",
        counted(inquiry, inquiry->symptom->count, "pause"), text_duration(longest->real).text,
        text_duration(longest->user + longest->system).text);
}

// A kind either has its own examination, or is reported whenever an event shows it.
static const struct {
    Examine *examine;
    const char *noun, *what;
} KINDS[GC_FINDING_KINDS] = {
    [GC_FINDING_OUT_OF_MEMORY] = {.examine = examine_out_of_memory},
    [GC_FINDING_THRASH] = {.examine = examine_thrash},
    [GC_FINDING_RISING_FLOOR] = {.examine = examine_floor},
    [GC_FINDING_METASPACE] = {.examine = examine_metaspace},
    [GC_FINDING_PROMOTION_FAILURE] = {.noun = "young collection",
                                      .what = "found no room in the old generation"},
    [GC_FINDING_CONCURRENT_MODE_FAILURE] = {.noun = "concurrent cycle",
                                            .what = "had to be finished in a pause"},
    [GC_FINDING_EVACUATION_FAILURE] = {.noun = "collection", .what = "could not copy all live objects"},
    [GC_FINDING_STALL] = {.noun = "stall", .what = "made a thread wait for memory"},
    [GC_FINDING_HUMONGOUS] = {.examine = examine_humongous},
    [GC_FINDING_SYSTEM_GC] = {.examine = examine_system_gc},
    [GC_FINDING_PREMATURE_PROMOTION] = {.examine = examine_promotion},
    [GC_FINDING_STARVED_PAUSE] = {.examine = examine_starved},
};

// Without a version, a cause may tell.
static int jdk_of(const GcSummary *summary, const GcSymptom *symptom) {
    int jdk = gc_jdk_of(&summary->run.jvm);
    return jdk == 0 && text_starts_with(symptom->first.cause.text, "Permanent") ? 7 : jdk;
}

// Thrash says that no tuning helps, so the findings that come with it must not seem to promise that it does.
static bool is_put_off_by_thrash(const GcEvidence *evidence, GcFindingKind kind) {
    return evidence->worst_thrash.count >= GC_LEAST_THRASH &&
           (kind == GC_FINDING_PROMOTION_FAILURE || kind == GC_FINDING_CONCURRENT_MODE_FAILURE ||
            kind == GC_FINDING_EVACUATION_FAILURE || kind == GC_FINDING_STALL ||
            kind == GC_FINDING_PREMATURE_PROMOTION);
}

void gc_findings_make(GcSummary *summary, const GcEvidence *evidence, const GcWatch *watch) {
    summary->findings = arena_new(&summary->arena, GC_FINDING_KINDS, sizeof *summary->findings);
    for (int kind = 0; kind < GC_FINDING_KINDS; kind++) {
        const GcSymptom *symptom = &evidence->symptoms[kind];
        Inquiry inquiry = {summary,
                           evidence,
                           watch,
                           symptom,
                           &summary->arena,
                           .finding = {.kind = GC_FINDING_NAMES[kind].name,
                                       .title = GC_FINDING_NAMES[kind].title,
                                       .severity = GC_WARNING,
                                       .count = symptom->count,
                                       .advice = gc_advice((GcFindingKind)kind, summary->collector.text,
                                                           jdk_of(summary, symptom))}};
        set_time(&inquiry, &symptom->first);
        if (KINDS[kind].examine)
            KINDS[kind].examine(&inquiry);
        else if (symptom->count > 0)
            describe_symptom(&inquiry, KINDS[kind].noun, KINDS[kind].what);
        if (!inquiry.finding.evidence) continue;
        if (is_put_off_by_thrash(evidence, (GcFindingKind)kind))
            inquiry.finding.advice = arena_format(
                &summary->arena, "%s Tuning helps only once the live data fits.", inquiry.finding.advice);
        size_t at = summary->finding_count++;
        for (; at > 0 && summary->findings[at - 1].severity < inquiry.finding.severity; at--)
            summary->findings[at] = summary->findings[at - 1];
        summary->findings[at] = inquiry.finding;
    }
}
