#include "analyzer/diagnose/class_growth.h"

#include "analyzer/heap/names.h"
#include "analyzer/ownership/accumulation.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

enum { LEAST_BYTES = 128 << 10, LEAST_MEMBERS = 8, SEVERAL = 16 };
// A class sets the pace of a holding if it has this share of its bytes or objects.
static const double TELLING_SHARE = 0.1, MOSTLY_NEW = 0.3, AS_GOOD = 0.5, NEARLY_ALL = 0.9,
                    LEAST_EXPLAINED = 0.1;

typedef struct {
    const ClassTrend *trend;         // NULL if the histograms lack the class
    double objects, bytes;           // gained, and not yet explained
    double held_objects, held_bytes; // by the holding at hand
    double dumped;                   // its objects in all holdings
} ClassGain;

typedef struct {
    const Holdings *holdings;
    ARRAY(ClassGain) classes;
    uint32_t *class_of;   // by holding
    ARRAY(uint32_t) held; // the classes of the holding at hand
    ARRAY(uint32_t) pending;
    double held_objects;
} Matching;

// The names of lambdas and other hidden classes end differently in a dump and in a histogram.
static uint64_t key_of(const char *name, Arena *arena) {
    const char *address = strstr(name, "0x");
    return map_text_key(address && address > name && strchr("+./", address[-1])
                            ? arena_format(arena, "%.*s%s", (int)(address - 1 - name), name, address)
                            : name);
}

static double list_classes(Matching *matching, const Trends *trends, bool is_climb, Arena *arena) {
    Map numbers = {0};
    double gain = 0;
    ARRAY_PUSH(&matching->classes, (ClassGain){0});
    for (const ClassTrend *trend = trends->classes; trend < trends->classes + trends->class_count; trend++) {
        map_put(&numbers, key_of(trend->name, arena), matching->classes.count);
        ARRAY_PUSH(&matching->classes, (ClassGain){.trend = trend,
                                                   .objects = fmax(0, trend->late_objects),
                                                   .bytes = fmax(0, trend->late_bytes)});
        if (!is_climb || trend->bytes.shape == TREND_CLIMB) gain += fmax(0, trend->late_bytes);
    }
    matching->class_of = arena_new(arena, matching->holdings->count, sizeof *matching->class_of);
    for (uint32_t i = 1; i < matching->holdings->count; i++) {
        uint64_t number = map_get(&numbers, key_of(matching->holdings->items[i].class_name, arena));
        matching->class_of[i] = number == MAP_MISSING ? 0 : (uint32_t)number;
        matching->classes.items[matching->class_of[i]].dumped += (double)matching->holdings->items[i].objects;
    }
    map_destroy(&numbers);
    return gain;
}

// Counts what is under the holding, by class. The links of a list are its own objects.
static void count_held(Matching *matching, uint32_t top) {
    const Holding *items = matching->holdings->items;
    for (size_t i = 0; i < matching->held.count; i++) {
        ClassGain *class = &matching->classes.items[matching->held.items[i]];
        class->held_objects = class->held_bytes = 0;
    }
    matching->held.count = 0;
    matching->held_objects = 0;
    ARRAY_PUSH(&matching->pending, top);
    while (matching->pending.count > 0) {
        uint32_t at = matching->pending.items[--matching->pending.count];
        for (uint32_t child = items[at].first_child; child; child = items[child].next_sibling)
            ARRAY_PUSH(&matching->pending, child);
        ClassGain *class = &matching->classes.items[matching->class_of[at]];
        if ((at == top && items[at].folded == 0) || !class->trend || items[at].objects == 0) continue;
        if (class->held_objects == 0) ARRAY_PUSH(&matching->held, matching->class_of[at]);
        class->held_objects += (double)items[at].objects;
        class->held_bytes += (double)items[at].own[MEASURE_BYTES];
        matching->held_objects += (double)items[at].objects;
    }
}

static bool is_array(const ClassGain *class) {
    return strchr(class->trend->name, '[');
}

typedef struct {
    uint32_t holding;
    double share; // of it that may be new
    double bytes;
    const ClassGain *witness; // the class that it has most to itself
    double witnesses;
    bool is_proven;
} Fit;

static Fit fit_of(Matching *matching, uint32_t top) {
    const Holding *holding = &matching->holdings->items[top];
    double bytes = (double)holding->total[MEASURE_BYTES], members = 0, most_own = 0;
    for (uint32_t child = holding->first_child; child; child = matching->holdings->items[child].next_sibling)
        members = fmax(members, (double)matching->holdings->items[child].objects);
    count_held(matching, top);
    // A holding that gains members gains each of their classes in proportion, so the slowest sets the pace.
    Fit fit = {.holding = top, .share = 1}, proof = {.holding = top, .share = 1, .is_proven = true};
    for (size_t i = 0; i < matching->held.count; i++) {
        const ClassGain *class = &matching->classes.items[matching->held.items[i]];
        if (class->held_bytes < TELLING_SHARE * bytes &&
            class->held_objects < fmin(members, TELLING_SHARE * matching->held_objects))
            continue;
        // An array may grow in its place, and nothing else can.
        double share =
            !is_array(class) || class->held_objects >= SEVERAL ? class->objects / class->held_objects : 1;
        if (is_array(class)) share = fmin(share, class->bytes / fmax(class->held_bytes, 1));
        // The holdings leave out objects on rare chains.
        double all = fmax(class->dumped, (double)class->trend->last_objects), own = class->held_objects / all;
        bool proves = class->objects >= SEVERAL && all - class->held_objects <= class->objects / 2;
        fit.share = fmin(fit.share, share);
        if (own > most_own) most_own = own, fit.witness = class, fit.witnesses = class->held_objects;
        if (!proves) continue;
        proof.share = fmin(proof.share, share);
        if (!proof.witness || class->held_bytes > proof.witness->held_bytes)
            proof.witness = class, proof.witnesses = class->held_objects;
    }
    if (proof.witness) fit = proof;
    fit.bytes = fit.witness ? fit.share * bytes : 0;
    return fit;
}

static bool is_better(Fit a, Fit b, double least) {
    bool a_counts = a.is_proven && a.bytes >= least, b_counts = b.is_proven && b.bytes >= least,
         a_is_new = a.share >= MOSTLY_NEW && a.bytes >= least,
         b_is_new = b.share >= MOSTLY_NEW && b.bytes >= least;
    return a_counts != b_counts ? a_counts : !a_counts && a_is_new != b_is_new ? a_is_new : a.bytes > b.bytes;
}

static bool may_have_grown(const Findings *findings, uint32_t holding, const GrownHoldings *taken) {
    const Holdings *holdings = &findings->holdings;
    for (size_t i = 0; i < taken->count; i++)
        if (findings_are_nested(findings, holding, taken->items[i].holding)) return false;
    return holdings->items[holding].total[MEASURE_BYTES] >= LEAST_BYTES &&
           accumulation_fan_out(holdings, holding) >= LEAST_MEMBERS;
}

static void take(Matching *matching, Fit fit) {
    count_held(matching, fit.holding);
    for (size_t i = 0; i < matching->held.count; i++) {
        ClassGain *class = &matching->classes.items[matching->held.items[i]];
        class->objects = fmax(0, class->objects - fit.share * class->held_objects);
        class->bytes = fmax(0, class->bytes - fit.share * class->held_bytes);
    }
}

// `part` is its share of all that was gained.
static Measured measure(Fit fit, double part, const Measured *heap, Arena *arena) {
    const ClassTrend *witness = fit.witness->trend;
    Measured measured = *heap;
    Trend *trend = &measured.trend;
    // The whole heap may climb for one holding while another has settled.
    if (witness->bytes.shape > TREND_LEVEL) trend->shape = witness->bytes.shape;
    trend->first = (double)witness->first_objects;
    trend->last = (double)witness->last_objects;
    if (part < AS_GOOD) trend->rate *= part, trend->time_left = NAN;
    measured.what = arena_format(arena, "the number of `%s` objects", name_simple(witness->name));
    measured.is_count = true;
    measured.held = (uint64_t)fit.witnesses;
    measured.gained_bytes = fit.bytes;
    return measured;
}

GrownHoldings class_growth_match(Findings *findings, const Trends *trends, const Measured *heap) {
    const Holdings *holdings = &findings->holdings;
    Arena *arena = &findings->arena;
    Matching matching = {.holdings = holdings};
    GrownHoldings grown = {0};
    double gain = list_classes(&matching, trends, heap->trend.shape == TREND_CLIMB, arena);
    // A start-up adds a little in many places.
    double least = fmax(LEAST_BYTES, (trends->starting_classes > 0 ? AS_GOOD : LEAST_EXPLAINED) * gain);
    ARRAY(Fit) fits = {0};
    while (gain > 0 && grown.count < MOST_GROWN_HOLDINGS) {
        Fit best = {0};
        fits.count = 0;
        for (uint32_t holding = 1; holding < holdings->count; holding++) {
            if (!may_have_grown(findings, holding, &grown)) continue;
            Fit fit = fit_of(&matching, holding);
            ARRAY_PUSH(&fits, fit);
            if (is_better(fit, best, least)) best = fit;
        }
        if (!best.witness || best.bytes < least) break;
        // Of a map and the sets in it, the one with many members is where they gather.
        for (size_t i = 0; i < fits.count; i++) {
            Fit inner = fits.items[i];
            if (inner.is_proven == best.is_proven && inner.bytes >= NEARLY_ALL * best.bytes &&
                findings_are_nested(findings, inner.holding, best.holding) &&
                accumulation_fan_out(holdings, inner.holding) > accumulation_fan_out(holdings, best.holding))
                best = inner;
        }
        take(&matching, best);
        // A rival is one that fitted as well, and no longer does.
        bool is_certain = best.is_proven || (best.share >= MOSTLY_NEW && best.bytes >= gain / 2);
        for (size_t i = 0; i < fits.count && is_certain && !best.is_proven; i++) {
            Fit rival = fits.items[i];
            if (rival.bytes < AS_GOOD * best.bytes || rival.share < MOSTLY_NEW ||
                findings_are_nested(findings, rival.holding, best.holding))
                continue;
            is_certain = fit_of(&matching, rival.holding).bytes > rival.bytes / 2;
        }
        grown.items[grown.count++] =
            (GrownHolding){best.holding, measure(best, best.bytes / gain, heap, arena), is_certain};
        if (is_certain) grown.explained += best.bytes / gain;
    }
    free(fits.items);
    free(matching.classes.items);
    free(matching.held.items);
    free(matching.pending.items);
    return grown;
}

bool class_growth_is_foreign(const Heap *heap, const Trends *trends) {
    Map dumped = {0};
    for (size_t i = 0; i < heap->classes.count; i++)
        map_put(&dumped, map_text_key(heap->classes.items[i].name), 0);
    size_t own = 0, missing = 0;
    for (const ClassTrend *class = trends->classes; class < trends->classes + trends->class_count; class ++) {
        if (class->last_objects == 0 || heap_origin(heap, class->name) == ORIGIN_PLATFORM ||
            strstr(class->name, "0x") || name_lambda_part(class->name))
            continue;
        own++;
        missing += !map_has(&dumped, map_text_key(class->name));
    }
    map_destroy(&dumped);
    return heap->summary.is_complete && missing > own * 3 / 4;
}
