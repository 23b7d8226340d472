#include "analyzer/diagnose/weighing.h"

const char *const VERDICT_KIND_NAMES[VERDICT_KIND_COUNT] = {"leak", "overflow", "healthy", "inconclusive"};
const char *const CONFIDENCE_NAMES[CONFIDENCE_COUNT] = {"low", "medium", "high"};

enum {
    CLEAR_MARGIN = 3, // of one kind of evidence
    // Where nothing ran out, a large lasting owner is normal, and a leak needs more to show for it.
    QUIET_LEAK_MARGIN = 3,
    // Hints that would be the same for a cache whose bound is not known do not add up to confidence.
    MEDIUM_MARGIN = 3,
    MEDIUM_MARGIN_OF_HINTS = 5,
    HIGH_MARGIN = 6,
    LEAST_BESIDE_GUESSES = 2,
};

typedef struct {
    int by_kind[EVIDENCE_KIND_COUNT], of_history, total;
    int weightiest_sure[2]; // by side, of the rules that are no guess
} Tally;

static Confidence confidence_of(const Weighing *weighing, const Tally *tally, bool ran_out) {
    if (weighing->kind == VERDICT_INCONCLUSIVE) return CONFIDENCE_LOW;
    bool is_leak = weighing->kind == VERDICT_LEAK;
    int sign = is_leak ? 1 : -1, strength = sign * tally->total - MAX(sign * tally->of_history, 0);
    int guessed = MAX(sign * tally->by_kind[EVIDENCE_GUESSED], 0),
        sure = tally->weightiest_sure[is_leak ? SIDE_LEAK : SIDE_NEEDED];
    if (strength - guessed < LEAST_BESIDE_GUESSES) return CONFIDENCE_LOW;
    if (is_leak && !ran_out) strength -= QUIET_LEAK_MARGIN - 1;
    // A guess can confirm the other evidence, but that must have weight of its own.
    bool is_telling = guessed >= TELLING_POINTS ? strength - guessed >= TELLING_POINTS
                                                : sure >= TELLING_POINTS && strength - guessed >= HIGH_MARGIN;
    if (strength >= HIGH_MARGIN && is_telling) return CONFIDENCE_HIGH;
    bool is_of_hints = weighing->weightiest[!is_leak] < CLEAR_MARGIN;
    return strength >= (is_of_hints ? MEDIUM_MARGIN_OF_HINTS : MEDIUM_MARGIN) ? CONFIDENCE_MEDIUM
                                                                              : CONFIDENCE_LOW;
}

Weighing weigh(const Facts *facts, FactId ignored) {
    Weighing weighing = {0};
    Tally tally = {0};
    for (size_t i = 0; i < RULE_COUNT; i++) {
        const VerdictRule *rule = &RULES[i];
        if (!(weighing.holds[i] = rule_holds(rule, facts, ignored))) continue;
        tally.total += rule_signed_points(rule);
        tally.by_kind[rule_kind(rule)] += rule_signed_points(rule);
        if (rule->is_from_history) tally.of_history += rule_signed_points(rule);
        if (!rule->is_from_log && !rule->is_from_history) weighing.own_points[rule->side] += rule->points;
        weighing.weightiest[rule->side] = MAX(weighing.weightiest[rule->side], rule->points);
        if (rule_kind(rule) != EVIDENCE_GUESSED)
            tally.weightiest_sure[rule->side] = MAX(tally.weightiest_sure[rule->side], rule->points);
    }
    weighing.margin = tally.total;
    for (EvidenceKind kind = 0; kind < EVIDENCE_GUESSED; kind++) {
        if (abs(tally.by_kind[kind]) < CLEAR_MARGIN) continue;
        weighing.margin = tally.by_kind[kind] > 0 ? MAX(tally.total, CLEAR_MARGIN) : MIN(tally.total, -1);
        break;
    }
    int margin = weighing.margin;
    bool ran_out = facts_hold(facts, FACT_RAN_OUT);
    if (ran_out)
        weighing.kind = margin > 0 ? VERDICT_LEAK : margin < 0 ? VERDICT_OVERFLOW : VERDICT_INCONCLUSIVE;
    else
        weighing.kind = margin >= QUIET_LEAK_MARGIN       ? VERDICT_LEAK
                        : margin == QUIET_LEAK_MARGIN - 1 ? VERDICT_INCONCLUSIVE
                                                          : VERDICT_HEALTHY;
    weighing.confidence = confidence_of(&weighing, &tally, ran_out);
    return weighing;
}
