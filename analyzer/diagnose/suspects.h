// A suspect is an accumulation point with what was observed about it.
#pragma once

#include "analyzer/diagnose/observations.h"
#include "analyzer/evidence/sampled_site.h"
#include "analyzer/knowledge/rows.h"
#include "analyzer/store/schema.h"
#include "base/memory.h"

// For people.
extern const char *const AREA_LABELS[AREA_NONE];

// What keeps a suspect alive, and so how long it may live. Indexes store these numbers.
typedef enum {
    LIFETIME_STATIC,
    LIFETIME_THREAD,
    LIFETIME_THREAD_LOCAL,
    LIFETIME_FRAME,
    LIFETIME_OTHER
} Lifetime;

// How much of a suspect comes from one allocation site.
typedef struct {
    uint32_t site; // for history_site()
    uint64_t objects, bytes;
} Allocation;

// A reference that keeps a suspect alive apart from its own chain.
typedef struct {
    ObjectIndex source, target;
} OtherHolder;

enum { MOST_SITES = 5, MOST_OTHER_HOLDERS = 8 };

typedef struct {
    Area area;
    Lifetime lifetime;
    const char *owner; // the field or method to open
    const char *class_name;
    ObjectIndex object; // the container, or the largest of a group
    uint32_t holding;   // 0 for a request, and it may be for a group of threads
    // The heap that is charged to this owner. An object that several owners share is charged to one of them.
    uint64_t bytes;
    Observations seen;
    Allocation sites[MOST_SITES]; // the largest first
    unsigned site_count;
    SampledSites sampled; // from a flight recording, so an index does not keep them
    OtherHolder other_holders[MOST_OTHER_HOLDERS];
    unsigned other_holder_count;
} Suspect;

typedef ARRAY(Suspect) Suspects;

static inline double suspect_seen(const Suspect *suspect, ObservationId id) {
    return suspect->seen.of[id].value;
}

static inline const char *suspect_subject(const Suspect *suspect, ObservationId id) {
    return suspect->seen.of[id].subject;
}

// Those of its container, or the like objects that it stands for.
static inline double suspect_members(const Suspect *suspect) {
    return MAX(suspect_seen(suspect, SEEN_CONTENTS), suspect_seen(suspect, SEEN_GROUP));
}

// What no collection would give back.
static inline uint64_t suspect_strong_bytes(const Suspect *suspect) {
    return suspect->bytes - MIN((uint64_t)suspect_seen(suspect, SEEN_RECLAIMABLE), suspect->bytes);
}

// Shares of a sample.
#define MOST 0.6
#define NEARLY 0.95

enum { PILED_THREADS = 50 };

// Whether it is held by many like threads that no one pool limits.
static inline bool threads_have_piled_up(const Suspect *suspect) {
    enum { SMALL_POOL = 16 };
    double threads = suspect_seen(suspect, SEEN_THREADS), pools = suspect_seen(suspect, SEEN_POOLS);
    return threads >= PILED_THREADS && (pools == 0 || pools >= threads / SMALL_POOL);
}

// The surest of the observations that give the entries it was to have. Its value is 0 if there is none.
ObservationId suspect_goal(const Suspect *suspect);

// Whether only a call in progress holds it.
bool suspect_is_in_a_call(const Suspect *suspect);

// "OrderService.byId"
const char *suspect_short_owner(const Suspect *suspect);
// The field of the collection that grows, if that lies beyond the owner in somebody else's code; or NULL.
const char *suspect_inner_site(const Suspect *suspect);
// "HashMap of 412,000 Order, 38.1 MB, 81% of the heap, held by static OrderService.byId"
const char *suspect_summary(const Suspect *suspect, uint64_t heap_bytes, bool is_dump_whole, Arena *arena);
// Fills in `{owner}`, `{site}`, `{thread_local}`, `{class}`, `{count}` and `{size}` in a rule's or a pack's
// text.
const char *suspect_fill_in(const Suspect *suspect, const char *text, Arena *arena);
// "81% of it has gone unused for 4 collections or more, and on average for 21 of the 40 so far."
const char *suspect_idle_text(const Suspect *suspect, const Observations *of_dump, Arena *arena);
