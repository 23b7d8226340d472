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
    PlaceSet given; // what another walk has counted for this one; `counted` again if there is none
    uint64_t bytes; // of both

    // With these, a large subtree that several owners have walked is left for owner_walk_count_places().
    _Atomic uint8_t *visits; // for each 64 places; threads share them
    PlaceSet put_off;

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
// Until it is cleared, an empty walk takes what `base` has counted as its own.
void owner_walk_build_on(OwnerWalk *walk, const OwnerWalk *base);

// The references that an owner's size starts from.
typedef struct {
    uint64_t count;
    Reference largest;
    uint64_t largest_bytes; // charged to its target
} StartingReferences;

// An owner is counted in these two steps. The walk may be cleared in place of the second.
StartingReferences owner_walk_count_direct(OwnerWalk *walk, const References *references);
void owner_walk_count_indirect(OwnerWalk *walk);

static inline bool owner_walk_has_place(const OwnerWalk *walk, Place place) {
    return place_set_has(&walk->counted, place) || place_set_has(&walk->given, place);
}

static inline bool owner_walk_has_counted(const OwnerWalk *walk, ObjectIndex object) {
    return owner_walk_has_place(walk, walk->survey->tree.places[object]);
}

typedef ARRAY(Place) Places;

// What has been put off so far, in order. Release the items with free().
Places owner_walk_list_put_off(const OwnerWalk *walk);
// A first step that starts from those places, and is of no owner.
void owner_walk_count_places(OwnerWalk *walk, Places places);
// Whether what is counted would be the same if it had been counted for the owner of these references.
bool owner_walk_is_apart_from(const OwnerWalk *walk, const References *references);
