#include "analyzer/ownership/shape.h"

#include "analyzer/ownership/owner.h"
#include "base/text.h"

#include <assert.h>
#include <string.h>

static void find_members(Query *query, const Holdings *holdings, uint32_t index, Shape *shape) {
    const Heap *heap = query->heap;
    const Holding *items = holdings->items, *best = NULL;
    for (uint32_t at = items[index].first_child; at; at = items[at].next_sibling) {
        const Holding *child = &items[at];
        if (!link_is_member(child->link) && child->link.kind != LINK_THREAD_LOCAL &&
            child->link.kind != LINK_REFERENT)
            continue;
        if (!best || (best->link.kind == LINK_KEY && child->link.kind == LINK_VALUE &&
                      child->objects >= best->objects / 2 &&
                      heap_origin(heap, child->class_name) >= heap_origin(heap, best->class_name) &&
                      child->total[MEASURE_BYTES] >= best->total[MEASURE_BYTES] / 2))
            best = child;
    }
    if (!best) return;
    uint64_t alike = best->objects - best->folded;
    shape->member_class = best->class_name;
    shape->members = MAX(accumulation_members(holdings, index), alike);
    // Where a map has its keys and values in arrays, both show as elements.
    if (best->link.kind == LINK_ELEMENT && items[index].objects == 1 &&
        collection_kind(heap, heap_class_index(heap, items[index].example)) == COLLECTION_MAP) {
        int64_t size = collection_size(query, items[index].example);
        if (size > 0) shape->members = MIN(shape->members, (uint64_t)size);
    }
    shape->has_mixed_members = alike < shape->members - shape->members / 5;
}

static double nested_fan_out(const Holdings *holdings, uint32_t index) {
    const Holding *items = holdings->items;
    double fan_out = 0;
    for (uint32_t at = items[index].first_child;
         at && items[at].total[MEASURE_BYTES] > items[index].total[MEASURE_BYTES] / 3;
         at = items[at].first_child)
        fan_out = MAX(fan_out, accumulation_fan_out(holdings, at));
    return fan_out;
}

static void find_pinned(const Holding *items, uint32_t index, Shape *shape) {
    const Holding *member = &items[items[index].first_child], *pinned = &items[member->first_child];
    if (!items[index].first_child || !member->first_child ||
        pinned->total[MEASURE_BYTES] < items[index].total[MEASURE_BYTES] / 4 * 3)
        return;
    const char *field = pinned->link.name;
    if (!strstr(field, "SubList.") && !strstr(field, "SubMap.") && !text_ends_with(field, ".this$0")) return;
    shape->pinned_class = pinned->class_name;
    shape->pinned = pinned->objects;
}

// All threads of a class share a holding, so it is the fewest objects that any holding on the way has.
static uint64_t count_threads(const Holding *items, uint32_t index) {
    uint64_t count = items[index].objects;
    for (; items[index].parent; index = items[index].parent)
        count = MIN(count, items[items[index].parent].objects);
    return items[index].largest >= items[index].total[MEASURE_BYTES] / 5 * 4 ? 1 : count;
}

// It recurses as deep as the holdings tree, whose depth is limited.
static uint64_t clearable_bytes(const Holding *items, uint32_t index) {
    if (link_is_clearable(items[index].link)) return items[index].total[MEASURE_BYTES];
    uint64_t bytes = 0;
    for (uint32_t at = items[index].first_child; at; at = items[at].next_sibling)
        bytes += clearable_bytes(items, at);
    return bytes;
}

Shape shape_of_point(Query *query, const Holdings *holdings, AccumulationPoint point, Arena *arena) {
    assert(point.holding > 0 && point.holding < holdings->count);
    const Holding *items = holdings->items, *holding = &items[point.holding];
    Shape shape = {.owner = holdings_owner(query->heap, holdings, point.holding),
                   .class_name = holding->class_name,
                   .example = holding->example,
                   .objects = holding->objects,
                   .linked = holding->folded > holding->objects / 2 ? holding->folded : 0,
                   .reclaimable = MIN(clearable_bytes(items, point.holding), point.bytes),
                   .nested_fan_out = nested_fan_out(holdings, point.holding)};
    shape.links = holdings_path(holdings, point.holding, &shape.link_count, arena);
    shape.owner_link = owner_of_links(query->heap, shape.links, shape.link_count);
    for (size_t i = 0; i < shape.link_count; i++)
        if (link_is_clearable(shape.links[i])) shape.reclaimable = point.bytes;
    if (shape.links[0].kind == LINK_THREAD) shape.threads = count_threads(items, point.holding);
    find_members(query, holdings, point.holding, &shape);
    find_pinned(items, point.holding, &shape);
    return shape;
}
