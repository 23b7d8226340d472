#include "analyzer/ownership/owner_walk.h"

#include "analyzer/ownership/delegates.h"
#include "base/bits.h"

#include <assert.h>

enum { MOST_STEPS_UP = 64, MANY_SHARES = 256, MANY_OBJECTS = 16384, FEW_VISITS = 4 };
static const ptrdiff_t LOOKAHEAD = 12;

ServiceIndex service_index_create(const Heap *heap, const OwnerList *list, const OwnerSurvey *survey) {
    ServiceIndex index = {0};
    const Objects *services = &survey->crossing.services;
    for (const ObjectIndex *service = services->items; service < services->items + services->count;
         service++) {
        Delegates delegates;
        delegates_find(&delegates, heap, list, &survey->crossing, *service, NULL, NULL);
        for (size_t i = 1; i < delegates.count; i++) {
            uint64_t previous = map_get(&index.last_by_delegate, delegates.items[i]);
            map_put(&index.last_by_delegate, delegates.items[i], index.entries.count);
            ARRAY_PUSH(&index.entries, (struct ServiceEntry){*service, previous});
        }
    }
    return index;
}

void service_index_destroy(ServiceIndex *index) {
    map_destroy(&index->last_by_delegate);
    free(index->entries.items);
}

OwnerWalk owner_walk_create(Query *query, const OwnerList *list, const OwnerSurvey *survey,
                            const ServiceIndex *services) {
    const Heap *heap = query->heap;
    PlaceSet counted = place_set_create(heap->object_count);
    return (OwnerWalk){query,
                       list,
                       survey,
                       services,
                       .counted = counted,
                       .given = counted,
                       .put_off = place_set_create(heap->object_count),
                       .sources = place_set_create(heap->object_count),
                       .stops = place_set_create(heap->object_count),
                       .waiting = pages_new(survey->sharer_count, sizeof(Edges))};
}

void owner_walk_destroy(OwnerWalk *walk) {
    place_set_destroy(&walk->counted);
    place_set_destroy(&walk->put_off);
    place_set_destroy(&walk->sources);
    place_set_destroy(&walk->stops);
    pages_free(walk->waiting);
    pages_free(walk->waiting_long.items);
    pages_free(walk->waiting_parts.items);
    pages_free(walk->waiting_targets.items);
}

static void forget_sources(OwnerWalk *walk) {
    if (walk->knows_sources) place_set_clear(&walk->sources);
    if (walk->knows_stops) place_set_clear(&walk->stops);
    walk->knows_sources = walk->knows_stops = false;
}

void owner_walk_clear(OwnerWalk *walk) {
    if (walk->bytes > 0) place_set_clear(&walk->counted);
    if (walk->visits) place_set_clear(&walk->put_off);
    forget_sources(walk);
    walk->given = walk->counted;
    walk->visits = NULL;
    walk->bytes = walk->waiting_parts.count = walk->waiting_targets.count = 0;
}

void owner_walk_build_on(OwnerWalk *walk, const OwnerWalk *base) {
    assert(walk->bytes == 0);
    walk->given = base->counted;
    walk->bytes = base->bytes;
}

static bool is_of_few(const OwnerWalk *walk) {
    return walk->references->count <= FEW_INSTANCES;
}

static void note_sources(OwnerWalk *walk) {
    const HolderTree *tree = &walk->survey->tree;
    for (uint64_t i = 0; i < walk->references->count; i++) {
        Place source = tree->places[walk->references->items[i].source];
        place_set_add(&walk->sources, source, source + 1);
    }
    walk->knows_sources = true;
}

static inline bool is_at_or_above_a_source(OwnerWalk *walk, Place place) {
    if (!walk->knows_sources) note_sources(walk);
    Place end = walk->survey->tree.nodes[place].end;
    return place_set_next(&walk->sources, place, end) < end;
}

// The chain to a source with no other above it does not use the field, so clearing the field would not free
// it.
static void stop_at_outermost_sources(OwnerWalk *walk) {
    if (walk->knows_stops) return;
    if (!walk->knows_sources) note_sources(walk);
    walk->knows_stops = true;
    Place end = walk->query->heap->object_count;
    for (Place at = place_set_next(&walk->sources, 0, end); at < end;
         at = place_set_next(&walk->sources, walk->survey->tree.nodes[at].end, end))
        place_set_add(&walk->stops, at, at + 1);
}

// A service that the source is a part of may be charged to one of the entries that point back to it.
static void stop_at_services_around(OwnerWalk *walk, ObjectIndex source) {
    const HolderTree *tree = &walk->survey->tree;
    const ServiceIndex *index = walk->services;
    for (uint64_t at = map_get(&index->last_by_delegate, source); at != MAP_MISSING;
         at = index->entries.items[at].previous) {
        ObjectIndex service = index->entries.items[at].service,
                    dominator = heap_above(walk->query->heap, COLUMN_DOMINATOR, service);
        if (dominator != NO_OBJECT &&
            holder_tree_is_under(tree, tree->places[dominator], tree->places[source]))
            continue;
        stop_at_outermost_sources(walk);
        place_set_add(&walk->stops, tree->places[service], tree->places[service] + 1);
    }
}

// The short way for most targets: a few objects, with nothing special among them and no shares of their own.
static inline bool count_if_plain(OwnerWalk *walk, Place place) {
    const HolderTree *tree = &walk->survey->tree;
    uint64_t word = place / 64, count = tree->nodes[place].end - place;
    if (place % 64 + count >= 64) return false;
    uint64_t bits = (((uint64_t)1 << count) - 1) << place % 64;
    if (bits & (walk->counted.levels[0][word] | walk->given.levels[0][word] | walk->sources.levels[0][word] |
                walk->stops.levels[0][word] | walk->survey->words[word].sharers))
        return false;
    place_set_add(&walk->counted, place, tree->nodes[place].end);
    walk->bytes += holder_tree_bytes(tree, place, tree->nodes[place].end);
    return true;
}

// Which owners come first depends on the threads. That changes the work, but no size.
static bool put_off(OwnerWalk *walk, Place top) {
    Place end = walk->survey->tree.nodes[top].end;
    Edges shares = owner_survey_shares(walk->survey, top, end);
    if (end - top <= MANY_OBJECTS && shares.end - shares.first <= MANY_SHARES) return false;
    if (walk->visits[top / 64] < FEW_VISITS) {
        walk->visits[top / 64]++;
        return false;
    }
    if (is_at_or_above_a_source(walk, top)) return false;
    place_set_add(&walk->put_off, top, top + 1);
    return true;
}

// Counts what is at and under a place that is not counted yet, apart from the stops under it.
static inline void enter(OwnerWalk *walk, Place top) {
    const HolderTree *tree = &walk->survey->tree;
    if (walk->visits && put_off(walk, top)) return;
    for (Place at = top, end = tree->nodes[top].end; at < end;) {
        Place next = place_set_next(&walk->given, at, place_set_next(&walk->counted, at, end));
        if (walk->knows_stops) next = place_set_next(&walk->stops, MAX(at, top + 1), next);
        place_set_add(&walk->counted, at, next);
        walk->bytes += holder_tree_bytes(tree, at, next);
        Edges shares = owner_survey_shares(walk->survey, at, next);
        if (shares.end - shares.first > MANY_SHARES)
            LONG_ARRAY_PUSH(&walk->waiting_long, shares);
        else if (shares.first < shares.end)
            walk->waiting[walk->waiting_count++] = shares;
        // What was counted before is all that is under one place, apart from its stops.
        at = next < end ? tree->nodes[next].end : end;
    }
}

static void enter_around_sources(OwnerWalk *walk, Place place) {
    if (owner_walk_has_place(walk, place)) return;
    if (is_at_or_above_a_source(walk, place)) stop_at_outermost_sources(walk);
    enter(walk, place);
}

// Whether the chain from `above` to the source has a field that only happens to be the shortest way to an
// object which is also held from elsewhere.
static bool is_above_by_chance(const OwnerWalk *walk, ObjectIndex above, ObjectIndex source) {
    const Heap *heap = walk->query->heap;
    const HolderTree *tree = &walk->survey->tree;
    for (unsigned steps = 0; source != above && steps < MOST_STEPS_UP; steps++) {
        ObjectIndex holder = heap_above(heap, COLUMN_HOLDER, source),
                    dominator = heap_above(heap, COLUMN_DOMINATOR, source);
        if (holder == NO_OBJECT || heap_is_class(heap, source)) break;
        if (!owner_list_class_of(walk->list, heap, holder)->is_container &&
            heap_get(heap, COLUMN_HOLDER_LABEL, source) >= SLOT_FIRST &&
            (dominator == NO_OBJECT ||
             !holder_tree_is_under(tree, tree->places[dominator], tree->places[above])))
            return true;
        source = holder;
    }
    return false;
}

// Whether a reference to an object at or above a source leads back to what the source belongs to. The JDK's
// objects are never that: a pool is above a service only because a task has captured the service.
static bool leads_back(OwnerWalk *walk, ObjectIndex object) {
    const HolderTree *tree = &walk->survey->tree;
    const OwningClass *owning = owner_list_class_of(walk->list, walk->query->heap, object);
    if (owning->is_data) return false;
    if (owning->is_boundary && !owning->is_thread) return true;
    if (owning->origin == ORIGIN_PLATFORM && !owning->is_thread) return false;
    if (!is_of_few(walk) || bits_has(walk->survey->crossing.hubs, object)) return true;
    for (uint64_t i = 0; i < walk->references->count; i++) {
        ObjectIndex source = walk->references->items[i].source;
        if (holder_tree_is_under(tree, tree->places[source], tree->places[object]) &&
            !is_above_by_chance(walk, object, source))
            return true;
    }
    return false;
}

static bool is_above_own_source(const HolderTree *tree, Reference reference) {
    return holder_tree_is_under(tree, tree->places[reference.source], tree->places[reference.target]);
}

static inline __attribute__((always_inline)) void follow_share(OwnerWalk *walk, uint64_t share) {
    Place target = walk->survey->share_targets[share];
    ShareKind kind = walk->survey->share_kinds[share];
    if (walk->knows_sources && count_if_plain(walk, target)) return;
    if (is_at_or_above_a_source(walk, target)) {
        if (kind == SHARE_THREAD_LOCAL ||
            (kind == SHARE_PLATFORM_PART && !place_set_has(&walk->sources, target)))
            enter_around_sources(walk, target);
    } else if (kind != SHARE_LOCAL || !walk->knows_stops || !place_set_has(&walk->stops, target)) {
        enter(walk, target);
    }
}

static void follow_shares(OwnerWalk *walk, bool with_parts) {
    const OwnerSurvey *survey = walk->survey;
    // Short runs of shares lead to large subtrees, which spare the long runs most of their work.
    while (walk->waiting_count + walk->waiting_long.count > 0) {
        if (query_is_cancelled(walk->query)) {
            walk->waiting_count = walk->waiting_long.count = 0;
            return;
        }
        Edges shares = walk->waiting_count ? walk->waiting[--walk->waiting_count]
                                           : walk->waiting_long.items[--walk->waiting_long.count];
        for (uint64_t share = shares.first; share < shares.end; share++) {
            if (owner_walk_has_place(walk, survey->share_targets[share])) continue;
            __builtin_prefetch(
                &survey->tree.nodes[survey->share_targets[MIN(share + LOOKAHEAD, shares.end - 1)]]);
            if (with_parts || survey->share_kinds[share] < SHARE_PART)
                follow_share(walk, share);
            else
                LONG_ARRAY_PUSH(&walk->waiting_parts, share);
        }
    }
}

StartingReferences owner_walk_count_direct(OwnerWalk *walk, const References *references) {
    const HolderTree *tree = &walk->survey->tree;
    const Reference *end = references->items + references->count;
    StartingReferences starts = {0};
    assert(!walk->knows_sources && walk->waiting_count == 0); // The last owner had its second step.
    walk->references = references;
    for (const Reference *reference = references->items; is_of_few(walk) && reference < end; reference++)
        stop_at_services_around(walk, reference->source);
    for (const Reference *reference = references->items; reference < end; reference++) {
        if (end - reference > 2 * LOOKAHEAD) {
            __builtin_prefetch(&tree->places[reference[2 * LOOKAHEAD].target]);
            __builtin_prefetch(&tree->nodes[tree->places[reference[LOOKAHEAD].target]]);
        }
        Place target = tree->places[reference->target];
        bool is_above = is_above_own_source(tree, *reference);
        if (is_above && leads_back(walk, reference->target)) continue;
        uint64_t bytes = holder_tree_bytes(tree, target, tree->nodes[target].end);
        if (starts.count++ == 0 || bytes > starts.largest_bytes) {
            starts.largest = *reference;
            starts.largest_bytes = bytes;
        }
        if (!is_above && !owner_walk_has_place(walk, target) && !count_if_plain(walk, target))
            enter(walk, target);
        if (is_above && owner_list_class_of(walk->list, walk->query->heap, reference->target)->is_data)
            enter_around_sources(walk, target);
        else if (is_above)
            LONG_ARRAY_PUSH(&walk->waiting_targets, target);
    }
    follow_shares(walk, false);
    return starts;
}

static bool admits_delegate(void *context, ObjectIndex object) {
    OwnerWalk *walk = context;
    Place place = walk->survey->tree.places[object];
    return !is_at_or_above_a_source(walk, place) ||
           (!place_set_has(&walk->sources, place) && !leads_back(walk, object));
}

static void enter_delegates(OwnerWalk *walk, ObjectIndex object) {
    Delegates delegates;
    delegates_find(&delegates, walk->query->heap, walk->list, &walk->survey->crossing, object,
                   admits_delegate, walk);
    // All that a thread's stack holds is under the thread.
    for (size_t i = 1; i < delegates.count; i++)
        if (!owner_list_class_of(walk->list, walk->query->heap, delegates.items[i])->is_thread)
            enter_around_sources(walk, walk->survey->tree.places[delegates.items[i]]);
}

void owner_walk_count_indirect(OwnerWalk *walk) {
    while (walk->waiting_targets.count > 0)
        enter_around_sources(walk, walk->waiting_targets.items[--walk->waiting_targets.count]);
    for (uint64_t i = 0; is_of_few(walk) && i < walk->references->count; i++) {
        ObjectIndex target = walk->references->items[i].target;
        if (owner_walk_has_counted(walk, target) ||
            place_set_has(&walk->put_off, walk->survey->tree.places[target]))
            enter_delegates(walk, target);
    }
    while (walk->waiting_parts.count > 0) {
        uint64_t share = walk->waiting_parts.items[--walk->waiting_parts.count];
        if (!owner_walk_has_place(walk, walk->survey->share_targets[share])) follow_share(walk, share);
    }
    follow_shares(walk, true);
    forget_sources(walk);
}

Places owner_walk_list_put_off(const OwnerWalk *walk) {
    Places places = {0};
    Place end = walk->put_off.limit;
    for (Place at = 0; (at = place_set_next(&walk->put_off, at, end)) < end; at++) ARRAY_PUSH(&places, at);
    return places;
}

void owner_walk_count_places(OwnerWalk *walk, Places places) {
    static const References NONE = {0};
    walk->references = &NONE;
    for (size_t i = 0; i < places.count; i++)
        if (!owner_walk_has_place(walk, places.items[i])) enter(walk, places.items[i]);
    follow_shares(walk, false);
}

bool owner_walk_is_apart_from(const OwnerWalk *walk, const References *references) {
    const ServiceIndex *index = walk->services;
    for (uint64_t i = 0; i < references->count; i++) {
        ObjectIndex source = references->items[i].source;
        if (owner_walk_has_counted(walk, source)) return false;
        for (uint64_t at = map_get(&index->last_by_delegate, source); at != MAP_MISSING;
             at = index->entries.items[at].previous)
            if (owner_walk_has_counted(walk, index->entries.items[at].service)) return false;
    }
    return true;
}
