#include "analyzer/diagnose/derive.h"

#include "analyzer/diagnose/fact_functions.h"

// Past the observations.
enum { ALWAYS = OBSERVATION_COUNT, WITH_LOG, WITH_BASELINE, WITH_SERIES };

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
    case WITH_SERIES: return subject->measured.trend.count > 1;
    default: return subject->suspect->seen.of[needs].is_known;
    }
}

static bool is_known_without_dump(FactId id) {
    return SOURCES[id].needs == WITH_LOG || SOURCES[id].needs == WITH_SERIES || id == FACT_RAN_OUT ||
           id == FACT_HAS_ROOM;
}

static Facts derive(const Subject *subject, bool has_dump) {
    Facts facts = {0};
    for (FactId id = NO_FACT + 1; id < FACT_COUNT; id++) {
        if (!can_be_known(subject, SOURCES[id].needs) || !(has_dump || is_known_without_dump(id))) continue;
        facts.sentences[id] = SOURCES[id].derive(subject);
        facts.truth[id] = facts.sentences[id] ? TRUTH_TRUE : TRUTH_FALSE;
    }
    return facts;
}

Facts facts_derive(const Subject *subject) {
    return derive(subject, true);
}

Facts facts_derive_over_time(const Subject *subject) {
    return derive(subject, false);
}
