// The owners in which memory piles up. They are found when the index is built, and kept in it.
#pragma once

#include "analyzer/diagnose/facts.h"
#include "analyzer/heap/history.h"
#include "analyzer/ownership/holdings.h"

// For people.
extern const char *const AREA_LABELS[AREA_NONE];
// Threads are counted from their stacks, not by holdings.
extern const Measure AREA_MEASURES[AREA_THREADS];

// What keeps a suspect alive, and so how long it may live. Indexes store these numbers.
typedef enum { TENURE_STATIC, TENURE_THREAD, TENURE_THREAD_LOCAL, TENURE_FRAME, TENURE_OTHER } Tenure;

// How much of a suspect comes from one site.
typedef struct {
    uint32_t site; // for history_site()
    uint64_t objects, bytes;
} Allocation;

enum { MOST_SITES = 5 };

typedef struct {
    Area area;
    Tenure tenure;
    const char *owner; // the field or method to open
    const char *class_name;
    ObjectIndex object; // the container, or the largest of a group
    uint32_t holding;   // 0 for a group of threads
    // The heap that this owner holds. An object that several owners share is charged to one of them.
    uint64_t retained;
    Facts facts;
    Allocation sites[MOST_SITES]; // the largest first
    unsigned site_count;
} Suspect;

typedef struct {
    // The heap's, those that hold most strongly first; then each other area's, by its own measure.
    ARRAY(Suspect) suspects;
    Facts facts; // of the whole dump
    Arena arena;
} Findings;

static inline double suspect_fact(const Suspect *suspect, FactId id) {
    return suspect->facts.of[id].value;
}

// What no collection would give back.
static inline uint64_t suspect_firm_bytes(const Suspect *suspect) {
    return suspect->retained - MIN((uint64_t)suspect_fact(suspect, FACT_RECLAIMABLE), suspect->retained);
}

// The entries that a bound or a constant says it was to have, or 0.
static inline double suspect_goal(const Suspect *suspect) {
    return suspect_fact(suspect, suspect_fact(suspect, FACT_BOUND) > 0 ? FACT_BOUND : FACT_KNOWN_COUNT);
}

// Completes a new index with thread names, holdings, suspects and facts.
void findings_record(Heap *heap);
Findings findings_load(Heap *heap);
void findings_destroy(Findings *findings);

// "OrderService.byId"
const char *suspect_short_owner(const Suspect *suspect);
// "HashMap of 412,000 Order, 38.1 MB, 81% of the heap, held by static OrderService.byId"
const char *suspect_summary(const Heap *heap, const Suspect *suspect, Arena *arena);
