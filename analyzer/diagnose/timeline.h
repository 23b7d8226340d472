// Address order as a clock. Serial, Parallel and G1 fill the old generation upward and compact it in order,
// so what was there from the start lies low and what came later lies high.
//
// The order is unknown under ZGC, and where the members of the newest large suspect have an order of their
// own, such as a list's, that their addresses contradict. Where a collector has mixed all owners, none lies
// below another, and the order says nothing of any.
#pragma once

#include "analyzer/diagnose/findings.h"

enum { TIMELINE_STRETCHES = 20 };

typedef struct {
    uint64_t age; // see timeline_age()
    uint64_t bytes;
    uint32_t suspect;
} TimelineSample;

// `{0}` is one that tells nothing.
typedef struct {
    ARRAY(TimelineSample) samples; // the oldest first
    uint64_t origin;               // the address at which the heap began to fill
    uint64_t work_began;           // the age of the threads that do the program's work; 0 if it has none
    bool *is_out_of_order;         // by suspect: its members contradict the clock
} Timeline;

// `map` may be NULL.
Timeline timeline_read(Query *query, const HoldingMap *map, const Findings *findings);
void timeline_destroy(Timeline *timeline);

// Rises with the time of allocation.
static inline uint64_t timeline_age(const Timeline *timeline, const Heap *heap, ObjectIndex object) {
    return heap_get(heap, COLUMN_ADDRESS, object) - timeline->origin;
}

// Observes where each suspect lies, unless the order is lost.
void timeline_record(const Timeline *timeline, Findings *findings);
// Reads SEEN_TIMELINE back: the suspect's share of each stretch. False if it is unknown.
bool timeline_shares(const Suspect *suspect, double shares[TIMELINE_STRETCHES]);
