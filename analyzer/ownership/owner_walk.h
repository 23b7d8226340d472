// One thread's means of measuring owners. It counts whole subtrees of the holder tree, and follows the shares
// that lead out of them. Nothing is counted twice until the walk is cleared.
#pragma once

#include "analyzer/ownership/owner_survey.h"
#include "analyzer/ownership/place_set.h"

// For each object, the services that have it among their delegates.
typedef struct {
    Map last_by_delegate; // a position in `entries`
    ARRAY(struct ServiceEntry {
        ObjectIndex service;
        uint64_t previous; // or MAP_MISSING
    })
    entries;
} ServiceIndex;

ServiceIndex service_index_create(const Heap *heap, const OwnerList *list, const OwnerSurvey *survey);
void service_index_destroy(ServiceIndex *index);

typedef struct {
    Query *query;
    const OwnerList *list;
    const OwnerSurvey *survey;
    const ServiceIndex *services;
    PlaceSet counted;
    uint64_t bytes;

    // Of the owner at hand. Its sources are the objects that have the field.
    const References *references;
    PlaceSet sources, stops; // a stop's subtree is left out of those around it
    bool knows_sources, knows_stops;
    Edges *waiting; // shares of what is counted
    size_t waiting_count;
    LONG_ARRAY(Edges) waiting_long;
    // These wait for the second step: shares to parts, and targets that are above their sources.
    LONG_ARRAY(uint64_t) waiting_parts;
    LONG_ARRAY(Place) waiting_targets;
    char apart[64]; // keeps two workers out of one cache line
} OwnerWalk;

OwnerWalk owner_walk_create(Query *query, const OwnerList *list, const OwnerSurvey *survey,
                            const ServiceIndex *services);
void owner_walk_destroy(OwnerWalk *walk);
void owner_walk_clear(OwnerWalk *walk);

// The references that an owner's size starts from.
typedef struct {
    uint64_t count;
    Reference largest;
    uint64_t largest_bytes; // charged to its target
} StartingReferences;

// An owner is counted in these two steps. A source may be NO_OBJECT, for a reference from outside the heap.
StartingReferences owner_walk_count_direct(OwnerWalk *walk, const References *references);
void owner_walk_count_indirect(OwnerWalk *walk);

static inline bool owner_walk_has_counted(const OwnerWalk *walk, ObjectIndex object) {
    return place_set_has(&walk->counted, walk->survey->tree.places[object]);
}

// Whether what is counted would be the same if it had been counted for a field of this object.
bool owner_walk_is_apart_from(const OwnerWalk *walk, ObjectIndex source);

// What a wrapper holds besides what is charged to it, such as the list behind a view.
typedef struct {
    Place places[16];
    size_t count; // 0 if the object has no such shares, or too many, or parts
} Wrapped;

Wrapped wrapped_find(const OwnerSurvey *survey, ObjectIndex object);
// A first step that starts from those places.
void owner_walk_count_wrapped(OwnerWalk *walk, const Wrapped *wrapped);
// After both steps on what the target wraps: whether its owner's size is that, and what is charged to the
// target.
bool owner_walk_lacks_only_wrapper(const OwnerWalk *walk, Reference reference);
