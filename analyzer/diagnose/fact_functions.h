// What the functions that derive facts share. Each returns its fact as a sentence that is true of this dump,
// or NULL if the fact is false.
#pragma once

#include "analyzer/diagnose/facts.h"
#include "analyzer/heap/names.h"
#include "base/text.h"

#include <math.h>

typedef const char *FactFunction(const Subject *subject);

#define FACT(id, name, kind, needs) FactFunction fact_##name;
FACTS(FACT)
#undef FACT

#define SAY(...) arena_format(subject->arena, __VA_ARGS__)
#define SEEN(id) suspect_seen(subject->suspect, SEEN_##id)
#define WORDS(id) suspect_subject(subject->suspect, SEEN_##id)
#define COUNT(id) text_count((uint64_t)SEEN(id)).text
#define SHARE(id) text_percent(SEEN(id)).text
#define MEMBER(id) name_simple_member(WORDS(id))
#define CLASS(id) name_simple(WORDS(id))
#define OWNER suspect_short_owner(subject->suspect)
#define LOG gc_run_source(subject->situation->run)
#define BYTES(amount) measured_amount_text((double)(amount), false).text

enum { SEVERAL = 16, MANY = 100, LONG_CHAIN = 1000 };

// Its members are collections too, which may grow however few of them there are.
static inline bool subject_may_grow_inside(const Subject *subject) {
    return SEEN(NESTED) >= SEVERAL;
}

// The log's trend for the area that the suspect is judged in, or NULL.
static inline const GcTrend *subject_trend(const Subject *subject) {
    const Situation *situation = subject->situation;
    return situation_trend(situation, situation->ran_out ? situation->area : subject->suspect->area);
}
