#include "analyzer/diagnose/derive.h"

#include "analyzer/diagnose/fact_functions.h"

// Past the observations.
enum { ALWAYS = OBSERVATION_COUNT, WITH_LOG, WITH_BASELINE };

#define FACT(id, name, kind, needs) [FACT_##id] = {fact_##name, needs},
static const struct {
    FactFunction *derive;
    unsigned needs;
} SOURCES[FACT_COUNT] = {FACTS(FACT)};
#undef FACT

static bool can_be_known(const Subject *subject, unsigned needs) {
    switch (needs) {
    case ALWAYS: return true;
    case WITH_LOG: {
        const GcTrend *trend = subject_trend(subject);
        return trend && trend->count > 0;
    }
    case WITH_BASELINE: return subject->has_baseline;
    default: return subject->suspect->seen.of[needs].is_known;
    }
}

Facts facts_derive(const Subject *subject) {
    Facts facts = {0};
    for (FactId id = NO_FACT + 1; id < FACT_COUNT; id++) {
        if (!can_be_known(subject, SOURCES[id].needs)) continue;
        facts.sentences[id] = SOURCES[id].derive(subject);
        facts.truth[id] = facts.sentences[id] ? TRUTH_TRUE : TRUTH_FALSE;
    }
    return facts;
}
