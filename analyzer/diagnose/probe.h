// What the probes share. Each looks at one suspect, and adds to its observations. They rest on structure and
// on the packs, and guess from names only in the application's own classes.
#pragma once

#include "analyzer/diagnose/timeline.h"
#include "analyzer/heap/values.h"
#include "analyzer/ownership/chain.h"

typedef struct {
    Query *query;
    Suspect *suspect;
    Observations *seen;
    Chain chain;    // never empty
    Entries sample; // of its members, in their order
    Arena *arena;
} Probe;

enum { MOST_MEMBER_PARTS = 16, MEMBERS_TO_OPEN = 48, LEAST_SAMPLE = 8, MOST_WRAPPERS = 3 };

// 0 if the sample is too small to tell.
static inline double probe_share(size_t part, size_t whole) {
    return whole >= LEAST_SAMPLE ? (double)part / (double)whole : 0;
}

// A member's key and value, and the objects near them that it alone holds. Returns their number.
size_t probe_member_parts(const Probe *probe, const Entry *entry, ObjectIndex parts[MOST_MEMBER_PARTS]);

static inline bool probe_is_application(const Probe *probe, const char *name) {
    return heap_origin(probe->query->heap, name) == ORIGIN_APPLICATION;
}

static inline bool probe_finds_word(const Probe *probe, WordSet words, const char *name) {
    return knowledge_finds_word(probe->query->heap->knowledge, words, name);
}

// Whether one of the fields is on the suspect's chain.
bool probe_is_held_by(const Probe *probe, FieldSet fields);
// "com.acme.Cache.size"
const char *probe_field_name(const Probe *probe, const FieldValue *field);

void probe_holder(const Probe *probe);
void probe_handle(const Probe *probe);
void probe_bounds(const Probe *probe);
void probe_states(const Probe *probe);
void probe_equals(const Probe *probe);
void probe_contents(const Probe *probe);
void probe_causes(const Probe *probe);
// Returns false if the order of its members contradicts the timeline's.
bool probe_time(const Probe *probe, const Timeline *timeline);
