// All that a dump by itself gives the diagnosis: its suspects, and what was observed.
#pragma once

#include "analyzer/diagnose/suspects.h"
#include "analyzer/ownership/holdings.h"

typedef struct {
    // The heap's, those that hold most strongly first; then each other area's, by its own measure.
    Suspects suspects;
    Observations seen; // of the whole dump
    Holdings holdings;
    Arena arena;
} Findings;

static inline double findings_seen(const Findings *findings, ObservationId id) {
    return findings->seen.of[id].value;
}

// Whether the holding is the other one, or lies under it.
static inline bool findings_is_under(const Findings *findings, uint32_t holding, uint32_t above) {
    while (holding > above) holding = findings->holdings.items[holding].parent;
    return holding == above;
}

// Whether one is the other or lies under it. Holding 0 stands for none.
static inline bool findings_are_nested(const Findings *findings, uint32_t a, uint32_t b) {
    return a > 0 && b > 0 && findings_is_under(findings, MAX(a, b), MIN(a, b));
}

static inline void findings_destroy(Findings *findings) {
    free(findings->suspects.items);
    arena_destroy(&findings->arena);
}
