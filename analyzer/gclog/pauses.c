#include "analyzer/gclog/pauses.h"

#include "base/memory.h"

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

// The long pauses are the longest tenth, and no more than this many.
enum { MOST_LONG_PAUSES = 100 };

struct GcPauses {
    GcSummary *summary;
    GcLabel kind_labels[GC_KIND_COUNT];
    Bin bins[BIN_COUNT];
};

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

static void keep_if_long(GcSummary *summary, const GcEvent *pause) {
    GcEvent *longest = summary->long_pauses;
    size_t at = summary->long_pause_count;
    if (at == MOST_LONG_PAUSES && pause->duration <= longest[--at].duration) return;
    summary->long_pause_count = at + 1;
    for (; at > 0 && longest[at - 1].duration < pause->duration; at--) longest[at] = longest[at - 1];
    longest[at] = *pause;
}

GcPauses *gc_pauses_create(GcSummary *summary) {
    static const double BOUNDS[GC_PAUSE_RANGES] = {0.001, 0.01, 0.05, 0.1, 0.2, 0.5, 1, 5, INFINITY};
    GcPauses *pauses = memory_new(1, sizeof *pauses);
    pauses->summary = summary;
    for (int kind = 0; kind < GC_KIND_COUNT; kind++)
        pauses->kind_labels[kind] = gc_label(GC_KIND_NAMES[kind]);
    for (int i = 0; i < GC_PAUSE_RANGES; i++) summary->pause_ranges[i].below = BOUNDS[i];
    summary->by_kind.items = arena_new(&summary->arena, MOST_TALLIES, sizeof(GcTally));
    summary->by_cause.items = arena_new(&summary->arena, MOST_TALLIES, sizeof(GcTally));
    summary->by_phase.items = arena_new(&summary->arena, MOST_TALLIES, sizeof(GcTally));
    summary->long_pauses = arena_new(&summary->arena, MOST_LONG_PAUSES, sizeof(GcEvent));
    return pauses;
}

void gc_pauses_add(GcPauses *pauses, const GcEvent *pause) {
    GcSummary *summary = pauses->summary;
    summary->pauses++;
    summary->full_gcs += pause->kind == GC_FULL;
    summary->pause_total += pause->duration;
    summary->pause_max = MAX(summary->pause_max, pause->duration);
    add_to_bin(pauses->bins, pause->duration);
    GcPauseRange *range = summary->pause_ranges;
    while (pause->duration >= range->below) range++;
    range->count++;
    range->total += pause->duration;
    bool named = pause->kind == GC_PHASE && pause->name.text[0];
    add_to_tally(&summary->by_kind, named ? &pause->name : &pauses->kind_labels[pause->kind],
                 pause->duration);
    if (pause->cause.text[0]) add_to_tally(&summary->by_cause, &pause->cause, pause->duration);
    keep_if_long(summary, pause);
    if (isnan(pause->user + pause->system)) return;
    summary->cpu.pauses++;
    summary->cpu.user += pause->user;
    summary->cpu.system += pause->system;
    summary->cpu.paused += pause->duration;
}

void gc_pauses_conclude(GcPauses *pauses) {
    GcSummary *summary = pauses->summary;
    find_percentiles(summary, pauses->bins);
    summary->long_pause_count = MIN(summary->long_pause_count, (summary->pauses + 9) / 10);
    for (const GcEvent *pause = summary->long_pauses;
         pause < summary->long_pauses + summary->long_pause_count; pause++)
        if (pause->phase.text[0])
            add_to_tally(&summary->by_phase, &pause->phase, gc_or_zero(pause->phase_duration));
    // Phases bring their own names, which should read like those of the other kinds.
    for (size_t i = 0; i < summary->by_kind.count; i++)
        for (char *c = summary->by_kind.items[i].name.text; *c; c++) *c = (char)tolower(*c);
    ARRAY_SORT(&summary->by_kind, compare_tallies);
    ARRAY_SORT(&summary->by_cause, compare_tallies);
    ARRAY_SORT(&summary->by_phase, compare_tallies);
}

void gc_pauses_destroy(GcPauses *pauses) {
    free(pauses);
}
