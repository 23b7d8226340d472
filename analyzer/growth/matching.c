#include "analyzer/growth/matching.h"

#include "analyzer/growth/baseline.h"
#include "analyzer/growth/field_names.h"
#include "analyzer/heap/names.h"

// From the most telling to the least.
typedef enum { SAME_CHAIN, SAME_PLACE, SAME_FIELD, RENAMED_FIELD, SAME_CLASS, LIKENESS_COUNT } Likeness;

enum { NO_KEY = 0, FEW_OBJECTS = 16 };

typedef struct {
    Query *query; // the later one
    const Holdings *earlier, *later;
    uint32_t *earlier_of, *later_of;
    FieldNames later_fields;
    Map earlier_fields; // the names that its holdings have
    // The earlier holdings with one key are a list, the largest first.
    Map first_with_key;
    uint32_t *next_with_key[LIKENESS_COUNT];
} Matcher;

// `parent` is a position among the earlier holdings.
static uint64_t key_of(const Heap *heap, Likeness likeness, const Holding *holding, uint32_t parent) {
    Link link = holding->link;
    uint64_t link_key = map_mix(map_text_key(link.name), link.kind),
             class_key = map_text_key(holding->class_name);
    bool is_named = link.kind == LINK_STATIC || link.kind == LINK_THREAD_LOCAL ||
                    (link.kind == LINK_FIELD && heap_origin(heap, link.name) != ORIGIN_PLATFORM);
    if (likeness == RENAMED_FIELD)
        return parent != NO_HOLDING && link_is_field(link) && is_named
                   ? map_mix(map_mix(class_key, parent), link.kind)
                   : NO_KEY;
    // The fields of many objects go with those objects, wherever they are counted.
    if (likeness > SAME_PLACE && link.kind == LINK_FIELD && holding->objects - holding->folded > FEW_OBJECTS)
        return NO_KEY;
    switch (likeness) {
    case SAME_CHAIN: return parent == NO_HOLDING ? NO_KEY : map_mix(map_mix(link_key, parent), class_key);
    case SAME_PLACE: return parent == NO_HOLDING ? NO_KEY : map_mix(link_key, parent);
    case SAME_FIELD: return is_named ? link_key : NO_KEY;
    default:
        // Any two lists are alike, so only the same size to the byte tells that they are the same.
        return map_mix(class_key, heap_origin(heap, holding->class_name) == ORIGIN_PLATFORM
                                      ? holding->total[MEASURE_BYTES]
                                      : 0);
    }
}

static int compare_sizes(const void *left_item, const void *right_item) {
    const Holding *left = *(const Holding *const *)left_item, *right = *(const Holding *const *)right_item;
    uint64_t left_bytes = left->total[MEASURE_BYTES], right_bytes = right->total[MEASURE_BYTES];
    return left_bytes != right_bytes ? COMPARE(right_bytes, left_bytes) : COMPARE(left, right);
}

// A parent still comes before its children.
static uint32_t *largest_first(const Holdings *holdings, Arena *arena) {
    const Holding **sorted = arena_new(arena, holdings->count, sizeof *sorted);
    uint32_t *order = arena_new(arena, holdings->count, sizeof *order);
    for (uint32_t i = 0; i < holdings->count; i++) sorted[i] = &holdings->items[i];
    qsort(sorted, holdings->count, sizeof *sorted, compare_sizes);
    for (uint32_t i = 0; i < holdings->count; i++) order[i] = (uint32_t)(sorted[i] - holdings->items);
    return order;
}

// Whether the old holder still has the members, or is gone. If it is there without them, they were moved,
// and that is growth of the new holder.
static bool is_still_held(const Matcher *matcher, const Holding *old) {
    uint32_t holder = matcher->later_of[old->parent];
    if (holder == NO_HOLDING || !link_is_member(old->link)) return true;
    uint64_t each = (old->objects - old->folded) / MAX(matcher->earlier->items[old->parent].objects, 1);
    return collection_size(matcher->query, matcher->later->items[holder].example) * 2 > (int64_t)each;
}

// Whether the new holder was large enough in the baseline to have held the members already.
static bool was_already_held(const Matcher *matcher, const Holding *holding, const Holding *old) {
    enum { LEAST_REFERENCE_BYTES = 4 };
    if (!link_is_member(holding->link)) return holding->objects == old->objects;
    uint32_t holder = matcher->earlier_of[holding->parent];
    uint64_t room_now = matcher->later->items[holding->parent].own[MEASURE_BYTES];
    // A holder that is not in the baseline was either too small for it, or is new.
    if (holder == NO_HOLDING)
        return holding->total[MEASURE_BYTES] == old->total[MEASURE_BYTES] &&
               room_now < baseline_least_holding(matcher->earlier->items->total[MEASURE_BYTES]);
    uint64_t room = matcher->earlier->items[holder].own[MEASURE_BYTES];
    return room >= (old->objects - old->folded) * LEAST_REFERENCE_BYTES && room * 4 > room_now;
}

static bool try_to_pair(Matcher *matcher, uint32_t index, Likeness likeness) {
    const Holding *holding = &matcher->later->items[index];
    uint64_t key = key_of(matcher->query->heap, likeness, holding, matcher->earlier_of[holding->parent]);
    uint32_t first = key == NO_KEY ? NO_HOLDING : (uint32_t)map_get(&matcher->first_with_key, key + likeness);
    if (first == NO_HOLDING) return false;
    while (first != NO_HOLDING && matcher->later_of[first] != NO_HOLDING)
        first = matcher->next_with_key[likeness][first];
    map_put(&matcher->first_with_key, key + likeness, first);
    if (first == NO_HOLDING) return false;
    const Holding *old = &matcher->earlier->items[first];

    // A small holding may be missing from the baseline for being small, so it is not paired with a large one.
    if (likeness > SAME_PLACE && holding->total[MEASURE_BYTES] * 4 < old->total[MEASURE_BYTES]) return false;

    if (likeness == RENAMED_FIELD && map_has(&matcher->earlier_fields, map_text_key(holding->link.name)))
        return false;
    if (likeness == SAME_CLASS && !(was_already_held(matcher, holding, old) && is_still_held(matcher, old)))
        return false;
    matcher->earlier_of[index] = first;
    matcher->later_of[first] = index;
    return true;
}

static void list_by_keys(Matcher *matcher, Arena *arena) {
    const Holdings *earlier = matcher->earlier;
    const uint32_t *order = largest_first(earlier, arena);
    for (Likeness likeness = 0; likeness < LIKENESS_COUNT; likeness++) {
        uint32_t *next = matcher->next_with_key[likeness] = arena_new(arena, earlier->count, sizeof *next);
        for (uint32_t i = earlier->count; i-- > 1;) {
            const Holding *holding = &earlier->items[order[i]];
            uint64_t key = key_of(matcher->query->heap, likeness, holding, holding->parent);
            if (key == NO_KEY) continue;
            if (likeness == RENAMED_FIELD) {
                map_put(&matcher->earlier_fields, map_text_key(holding->link.name), 0);
                if (field_names_have(&matcher->later_fields, holding->link.name)) continue;
            }
            next[order[i]] = (uint32_t)map_get(&matcher->first_with_key, key + likeness);
            map_put(&matcher->first_with_key, key + likeness, order[i]);
        }
    }
}

static uint32_t *only_the_tops_paired(uint32_t count, Arena *arena) {
    uint32_t *partners = arena_new(arena, count, sizeof *partners);
    for (uint32_t i = 1; i < count; i++) partners[i] = NO_HOLDING;
    return partners;
}

uint32_t *matching_find(Query *query, const Holdings *earlier, const Holdings *later, Arena *arena) {
    Matcher matcher = {.query = query,
                       .earlier = earlier,
                       .later = later,
                       .later_fields = field_names_of(query->heap),
                       .earlier_of = only_the_tops_paired(later->count, arena),
                       .later_of = only_the_tops_paired(earlier->count, arena)};
    list_by_keys(&matcher, arena);
    const uint32_t *order = largest_first(later, arena);
    // Each round admits one more likeness, so that a weak one takes only what the stronger ones left.
    for (Likeness weakest = 0; weakest < LIKENESS_COUNT; weakest++)
        for (uint32_t i = 1; i < later->count; i++)
            for (Likeness likeness = 0; likeness <= weakest; likeness++)
                if (matcher.earlier_of[order[i]] != NO_HOLDING || try_to_pair(&matcher, order[i], likeness))
                    break;
    map_destroy(&matcher.first_with_key);
    map_destroy(&matcher.earlier_fields);
    field_names_destroy(&matcher.later_fields);
    return matcher.earlier_of;
}
