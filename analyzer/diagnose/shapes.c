#include "analyzer/diagnose/shapes.h"

#include "analyzer/heap/threads.h"
#include "analyzer/ownership/owner.h"
#include "analyzer/ownership/shape.h"
#include "analyzer/queries/thread_locals.h"

#include <string.h>

enum { MOST_SUSPECTS = 20, SOFT_DISCOUNT = 8 };

const Measure AREA_MEASURES[AREA_NONE] = {[AREA_HEAP] = MEASURE_BYTES,
                                          [AREA_METASPACE] = MEASURE_CLASSES,
                                          [AREA_DIRECT] = MEASURE_DIRECT,
                                          [AREA_THREADS] = MEASURE_COUNT,
                                          [AREA_NATIVE] = MEASURE_NATIVE};

static Lifetime lifetime_of(const Link *links, size_t count) {
    for (size_t i = count; i-- > 0;) {
        if (links[i].kind == LINK_STATIC || links[i].kind == LINK_CLASS_ROOT) return LIFETIME_STATIC;
        if (links[i].kind == LINK_THREAD_LOCAL) return LIFETIME_THREAD_LOCAL;
        if (links[i].kind == LINK_LOCAL) return LIFETIME_FRAME;
    }
    return links[0].kind == LINK_THREAD ? LIFETIME_THREAD : LIFETIME_OTHER;
}

// A thread that recurses has many locals in one holding, so its threads are counted from their stacks.
static uint64_t count_threads_with_local(const Heap *heap, const HoldingMap *map, const Holdings *holdings,
                                         uint32_t holding) {
    while (holdings->items[holdings->items[holding].parent].parent) holding = holdings->items[holding].parent;
    const Stacks *stacks = threads_stacks(heap);
    uint64_t count = 0;
    uint32_t counted = NO_THREAD;
    for (const Local *local = stacks->locals.items; local < stacks->locals.items + stacks->locals.count;
         local++) {
        if (local->thread == counted || holding_map_get(map, local->object) != holding ||
            heap_above(heap, COLUMN_HOLDER, local->object) != stacks->threads.items[local->thread].object)
            continue;
        counted = local->thread;
        count++;
    }
    return count;
}

// Likewise, a thread may have the values of several ThreadLocals in one holding.
static uint64_t count_threads_with_value(Query *query, const HoldingMap *map, const Holdings *holdings,
                                         uint32_t holding) {
    while (holdings->items[holding].link.kind != LINK_THREAD_LOCAL) holding = holdings->items[holding].parent;
    uint64_t count = 0;
    for (uint32_t thread = 0; thread < threads_list(query->heap)->count; thread++) {
        Arena arena = {0};
        HeldObjects values = thread_local_values(query, thread, WHOLE_ANSWER, &arena);
        bool has_one = false;
        for (size_t i = 0; i < values.count; i++)
            has_one |= holding_map_get(map, values.items[i].object) == holding;
        count += has_one;
        arena_destroy(&arena);
    }
    return count;
}

// The kind of root that a chain starts at, if the dump did not list it; or NULL.
static const char *unlisted_root(Link first) {
    for (UnlistedRoot kind = 0; first.name && kind < UNLISTED_COUNT; kind++)
        if (strcmp(first.name, UNLISTED_ROOT_NAMES[kind]) == 0) return first.name;
    return NULL;
}

static void observe_links(const Heap *heap, const Shape *shape, Observations *seen) {
    observe(seen, SEEN_OWNER_KIND, shape->owner_link < 0 ? 0 : shape->links[shape->owner_link].kind,
            unlisted_root(shape->links[0]));
    observe(seen, SEEN_OWNER_ORIGIN, heap_origin(heap, shape->owner), NULL);
    for (size_t i = 0; i < shape->link_count; i++) {
        Link link = shape->links[i];
        if (link.kind == LINK_THREAD_LOCAL) observe(seen, SEEN_THREAD_LOCAL, 1, link.name);
        bool adds_nothing = (int)i > shape->owner_link && heap_origin(heap, shape->owner) == ORIGIN_LIBRARY &&
                            owner_is_inside_collection(heap, link);
        if (link_is_field(link) && link_is_in_source(link) && (int)i >= shape->owner_link && !adds_nothing)
            observe(seen, SEEN_SITE, heap_origin(heap, link.name) + 1, link.name);
    }
}

static Suspect make_suspect(Query *query, const HoldingMap *map, Findings *findings, AccumulationPoint point,
                            Area area) {
    Shape shape = shape_of_point(query, &findings->holdings, point, &findings->arena);
    Suspect suspect = {.area = area,
                       .seen = observations_none(),
                       .lifetime = lifetime_of(shape.links, shape.link_count),
                       .owner = shape.owner,
                       .class_name = shape.class_name,
                       .object = shape.example,
                       .holding = point.holding,
                       .bytes = point.bytes};
    Observations *seen = &suspect.seen;
    observe_links(query->heap, &shape, seen);
    observe(seen, SEEN_IN_LIBRARY,
            seen->of[SEEN_SITE].value == ORIGIN_LIBRARY + 1 ||
                heap_origin(query->heap, shape.class_name) == ORIGIN_LIBRARY,
            NULL);
    observe(seen, SEEN_GROUP, (double)shape.objects, NULL);
    observe(seen, SEEN_LINKED, (double)shape.linked, NULL);
    observe(seen, SEEN_REMAINDER, (double)point.bytes_below, NULL);
    observe(seen, SEEN_AMOUNT, area == AREA_HEAP ? 0 : (double)point.amount,
            area == AREA_METASPACE ? findings->seen.of[SEEN_UNLOADABLE_CLASSES].subject : NULL);
    observe(seen, SEEN_RECLAIMABLE, (double)shape.reclaimable, NULL);
    observe(seen, SEEN_NESTED, shape.nested_fan_out, NULL);
    uint64_t threads = suspect.lifetime == LIFETIME_STATIC ? 0 : shape.threads;
    if (threads > 1 && map && shape.link_count > 1 && shape.links[1].kind == LINK_LOCAL)
        threads =
            MIN(threads, count_threads_with_local(query->heap, map, &findings->holdings, point.holding));
    else if (threads > 1 && map && suspect.lifetime == LIFETIME_THREAD_LOCAL)
        threads = MIN(threads, count_threads_with_value(query, map, &findings->holdings, point.holding));
    observe(seen, SEEN_THREADS, (double)threads, NULL);
    observe(seen, SEEN_PINS, shape.pinned_class ? (double)shape.pinned : 0, shape.pinned_class);
    observe(seen, SEEN_CONTENTS, shape.member_class ? (double)shape.members : 0, shape.member_class);
    observe(seen, SEEN_MIXED, shape.member_class && shape.has_mixed_members, NULL);
    return suspect;
}

// One field may be reached by several chains.
static bool merge_into_twin(Suspects *suspects, const Suspect *suspect) {
    static const ObservationId SUMMED[] = {SEEN_GROUP,  SEEN_CONTENTS,    SEEN_LINKED,
                                           SEEN_AMOUNT, SEEN_RECLAIMABLE, SEEN_THREADS};
    for (size_t at = 0; at < suspects->count; at++) {
        Suspect *twin = &suspects->items[at];
        if (strcmp(twin->owner, suspect->owner) != 0 || strcmp(twin->class_name, suspect->class_name) != 0 ||
            strcmp(suspect_subject(suspect, SEEN_CONTENTS), suspect_subject(twin, SEEN_CONTENTS)) != 0)
            continue;
        twin->bytes += suspect->bytes;
        // Two chains from one thread are still one thread.
        double threads = MAX(suspect_seen(twin, SEEN_THREADS), suspect_seen(suspect, SEEN_THREADS));
        for (size_t i = 0; i < COUNT_OF(SUMMED); i++)
            twin->seen.of[SUMMED[i]].value += suspect_seen(suspect, SUMMED[i]);
        twin->seen.of[SEEN_THREADS].value = threads;
        return true;
    }
    return false;
}

// Soft references give way before memory runs out, so they count for little.
static double rank_of(const Suspect *suspect) {
    if (suspect->area != AREA_HEAP) return suspect_seen(suspect, SEEN_AMOUNT);
    return (double)suspect_strong_bytes(suspect) + suspect_seen(suspect, SEEN_RECLAIMABLE) / SOFT_DISCOUNT;
}

static int compare_suspects(const void *left_item, const void *right_item) {
    const Suspect *left = left_item, *right = right_item;
    return rank_of(left) != rank_of(right) ? COMPARE(rank_of(right), rank_of(left))
                                           : COMPARE(left->holding, right->holding);
}

Suspect shapes_suspect_at(Query *query, const HoldingMap *map, Findings *findings, uint32_t holding) {
    return make_suspect(query, map, findings, accumulation_at(&findings->holdings, holding), AREA_HEAP);
}

// A pack may know that the bytes under a container are really a setting's doing, such as that of a buffer's
// size. The points at those fields are then appended, to stand in its place.
static bool move_down(const Heap *heap, const Findings *findings, Measure measure, AccumulationPoints *points,
                      size_t place) {
    const Holdings *holdings = &findings->holdings;
    AccumulationPoint point = points->items[place];
    size_t before = points->count;
    uint64_t moved = 0;
    for (uint32_t at = point.holding + 1; at < holdings->count && point.bytes_below == 0; at++) {
        const Holding *holding = &holdings->items[at];
        if (holding->total[measure] <= point.amount / 8 || !findings_is_under(findings, at, point.holding) ||
            !knowledge_has_field(heap->knowledge, FIELD_SIZED_BY_SETTING, holding->link.name))
            continue;
        moved += holding->total[measure];
        ARRAY_PUSH(points,
                   (AccumulationPoint){at, holding->total[measure], holding->total[MEASURE_BYTES], 0});
    }
    if (moved < point.amount / 4 * 3) points->count = before;
    return points->count > before;
}

void shapes_find(Query *query, const HoldingMap *map, Area area, Findings *findings) {
    AccumulationPoints points = accumulation_find(query->heap, &findings->holdings, AREA_MEASURES[area]);
    Suspects suspects = {0};
    for (size_t i = 0; i < points.count; i++) {
        if (move_down(query->heap, findings, AREA_MEASURES[area], &points, i)) continue;
        Suspect suspect = make_suspect(query, map, findings, points.items[i], area);
        if (!merge_into_twin(&suspects, &suspect)) ARRAY_PUSH(&suspects, suspect);
    }
    ARRAY_SORT(&suspects, compare_suspects);
    for (size_t i = 0; i < MIN(suspects.count, MOST_SUSPECTS); i++)
        ARRAY_PUSH(&findings->suspects, suspects.items[i]);
    free(suspects.items);
    free(points.items);
}

void shapes_absorb(Findings *findings, uint32_t holding) {
    size_t kept = 0;
    for (size_t i = 0; i < findings->suspects.count; i++) {
        const Suspect *suspect = &findings->suspects.items[i];
        if (suspect->area != AREA_HEAP || !findings_is_under(findings, suspect->holding, holding))
            findings->suspects.items[kept++] = *suspect;
    }
    findings->suspects.count = kept;
}

static bool has_twin_at(const Heap *heap, const Holdings *holdings, uint32_t index, const Suspect *suspect) {
    double own = (double)holdings->items[suspect->holding].total[MEASURE_BYTES] -
                 suspect_seen(suspect, SEEN_REMAINDER);
    return (double)suspect->bytes > own &&
           strcmp(holdings->items[index].class_name, suspect->class_name) == 0 &&
           strcmp(holdings_owner(heap, holdings, index), suspect->owner) == 0;
}

uint32_t *shapes_assign_holdings(const Heap *heap, const Findings *findings, Area area) {
    const Holdings *holdings = &findings->holdings;
    uint32_t *suspect_of = memory_new(holdings->count, sizeof *suspect_of);
    ARRAY(uint32_t) chosen = {0};
    for (uint32_t index = 0; index < holdings->count; index++) suspect_of[index] = NO_SUSPECT;
    for (uint32_t i = 0; i < findings->suspects.count; i++) {
        const Suspect *suspect = &findings->suspects.items[i];
        bool is_chosen =
            suspect->area == area || (area == AREA_HEAP && suspect_seen(suspect, SEEN_WHOLE) > 0);
        if (!is_chosen || suspect->holding == 0) continue;
        suspect_of[suspect->holding] = i;
        ARRAY_PUSH(&chosen, i);
    }
    for (uint32_t index = 1; index < holdings->count; index++) {
        for (size_t i = 0; i < chosen.count && suspect_of[index] == NO_SUSPECT; i++)
            if (has_twin_at(heap, holdings, index, &findings->suspects.items[chosen.items[i]]))
                suspect_of[index] = chosen.items[i];
        if (suspect_of[index] == NO_SUSPECT) suspect_of[index] = suspect_of[holdings->items[index].parent];
    }
    free(chosen.items);
    return suspect_of;
}
