#include "analyzer/views/gc_pauses.h"

#include "analyzer/gclog/phases.h"

enum { LONGEST_SHOWN = 5 };

static void add_tallies(DocNode *section, const char *key, const char *label, DocColumn name,
                        const GcTallies *tallies, uint64_t top) {
    DocNode *table = DOC_TABLE(section, key, tallies->count > 0 ? label : NULL, {"pauses", "Pauses"},
                               {"total_s", "Total"}, {"mean_s", "Mean"}, {"max_s", "Max"}, name);
    for (const GcTally *tally = tallies->items; tally < tallies->items + MIN(tallies->count, top); tally++)
        DOC_ROW(table, doc_count(tally->count), doc_seconds(tally->total),
                doc_seconds(tally->total / (double)tally->count), doc_seconds(tally->max),
                doc_text(tally->name.text));
}

// From the first range that has pauses to the last.
static void add_distribution(DocNode *section, const GcSummary *summary) {
    DocNode *table = DOC_TABLE(section, "distribution", summary->pauses > 0 ? "Pauses by length" : NULL,
                               {"from_s", "From"}, {"below_s", "Below"}, {"pauses", "Pauses"},
                               {"share", "Share"}, {"total_s", "Total"});
    doc_keep_order(table);
    uint64_t seen = 0;
    for (const GcPauseRange *range = summary->pause_ranges; seen < summary->pauses; range++) {
        seen += range->count;
        if (seen == 0) continue;
        DOC_ROW(table, doc_seconds(range > summary->pause_ranges ? range[-1].below : 0),
                isinf(range->below) ? doc_blank() : doc_seconds(range->below), doc_count(range->count),
                doc_fraction((double)range->count / (double)summary->pauses), doc_seconds(range->total));
    }
}

static DocValue text_or_blank(const GcLabel *label) {
    return label->text[0] ? doc_text(label->text) : doc_blank();
}

static DocValue seconds_or_blank(double seconds) {
    return isnan(seconds) ? doc_blank() : doc_seconds(seconds);
}

static void add_longest(DocNode *section, const GcSummary *summary, uint64_t top) {
    bool has_phases = summary->by_phase.count > 0;
    DocNode *table = DOC_TABLE(section, "longest", summary->pauses > 0 ? "Longest pauses" : NULL,
                               {"duration_s", "Pause"}, {"cpu_s", summary->cpu.pauses > 0 ? "CPU" : NULL},
                               {"run", summary->runs > 1 ? "Run" : NULL}, {"time_s", "At"}, {"kind", "Kind"},
                               {"cause", "Cause"}, {"phase", has_phases ? "Longest phase" : NULL},
                               {"phase_s", has_phases ? "Took" : NULL});
    size_t count = MIN(summary->long_pause_count, MIN(top, (uint64_t)LONGEST_SHOWN));
    for (const GcEvent *pause = summary->long_pauses; pause < summary->long_pauses + count; pause++)
        DOC_ROW(table, doc_seconds(pause->duration), seconds_or_blank(pause->user + pause->system),
                doc_integer(pause->run), seconds_or_blank(pause->time), doc_text(GC_KIND_NAMES[pause->kind]),
                text_or_blank(&pause->cause), text_or_blank(&pause->phase),
                seconds_or_blank(pause->phase_duration));
}

static void add_phases(DocNode *section, const GcSummary *summary, uint64_t top) {
    const GcTallies *phases = &summary->by_phase;
    add_tallies(section, "by_phase", "The longest phase of each long pause", (DocColumn){"phase", "Phase"},
                phases, top);
    double total = 0;
    for (size_t i = 0; i < summary->long_pause_count; i++) total += summary->long_pauses[i].duration;
    // Pauses that nobody notices need no advice.
    if (phases->count == 0 || summary->pause_max < 0.05 || phases->items->total < total / 3) return;
    const char *advice = gc_phase_advice(phases->items->name.text);
    if (advice)
        doc_paragraph(section, NULL, "\"%s\" takes at least %s of the long pauses. %s",
                      phases->items->name.text, text_percent(fmin(phases->items->total / total, 1)).text,
                      advice);
}

static void add_cpu_times(DocNode *parent, const GcCpuTimes *cpu) {
    bool known = cpu->pauses > 0;
    DocNode *section = doc_section(parent, "cpu", known ? "CPU time in pauses" : NULL);
    doc_field(section, "user_s", "User", doc_seconds(known ? cpu->user : NAN));
    doc_field(section, "system_s", "System", doc_seconds(known ? cpu->system : NAN));
    // The JVM counts CPU time in steps of 10 ms.
    double threads = cpu->paused >= 0.1 ? (cpu->user + cpu->system) / cpu->paused : NAN;
    doc_field(section, "busy_threads", NULL, doc_real(threads));
    if (!isnan(threads)) doc_field_format(section, NULL, "Busy threads", "%.1f on average", threads);
}

void view_gc_pauses(DocNode *section, const GcSummary *summary, uint64_t top) {
    add_distribution(section, summary);
    add_tallies(section, "by_kind", "Pauses by kind", (DocColumn){"kind", "Kind"}, &summary->by_kind, top);
    add_tallies(section, "by_cause", "Pauses by cause", (DocColumn){"cause", "Cause"}, &summary->by_cause,
                top);
    add_longest(section, summary, top);
    add_phases(section, summary, top);
    add_cpu_times(section, &summary->cpu);
}
