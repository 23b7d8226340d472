#include "analyzer/ownership/accumulation.h"

#include <assert.h>

enum {
    LEAST_PERCENT = 1,
    HEAVY_FRACTION = 10, // in one dump, a child is followed if it has this part of its parent
    FEW_MEMBERS = 16,    // so few are shards or stripes if each has a far larger collection inside
    FAR_LARGER = 8,
};

// Of a holding and all that is under it.
typedef struct {
    uint64_t largest; // the most that one object retains
    uint64_t gain;    // the amount; or its growth, with nothing taken off for what shrank
} Subtree;

typedef struct {
    const Heap *heap;
    const Holdings *holdings;
    const EarlierHolding *earlier; // NULL for one dump
    Measure measure;
    uint64_t least;
    Subtree *subtrees; // by holding
    AccumulationPoints points;
} Search;

// What a descent has found at and under a holding.
typedef struct {
    double fan_out;        // the largest
    int64_t amount, bytes; // what the holding above is not to count
} Found;

uint64_t accumulation_members(const Holdings *holdings, uint32_t holding) {
    const Holding *items = holdings->items;
    uint64_t keys = 0, others = 0;
    for (uint32_t at = items[holding].first_child; at; at = items[at].next_sibling)
        if (link_is_member(items[at].link) || items[at].link.kind == LINK_THREAD_LOCAL)
            *(items[at].link.kind == LINK_KEY ? &keys : &others) += items[at].objects - items[at].folded;
    return MAX(keys, others);
}

double accumulation_fan_out(const Holdings *holdings, uint32_t holding) {
    const Holding *item = &holdings->items[holding];
    double objects = (double)MAX(item->objects, 1), heads = (double)MAX(item->objects - item->folded, 1);
    return MAX((double)accumulation_members(holdings, holding) / objects, objects / heads);
}

static int64_t amount_of(const Search *search, uint32_t holding, Measure measure) {
    return (int64_t)(search->holdings->items[holding].total[measure] -
                     (search->earlier ? search->earlier[holding].total[measure] : 0));
}

static void sum_subtrees(Search *search) {
    const Holding *items = search->holdings->items;
    int64_t *of_children = memory_new(search->holdings->count, sizeof *of_children);
    for (uint32_t i = search->holdings->count; i-- > 1;) {
        assert(items[i].parent < i);
        Subtree *own = &search->subtrees[i], *parent = &search->subtrees[items[i].parent];
        int64_t amount = amount_of(search, i, search->measure);
        own->largest = MAX(own->largest, items[i].largest);
        own->gain += (uint64_t)MAX(amount - of_children[i], 0);
        parent->largest = MAX(parent->largest, own->largest);
        parent->gain += own->gain;
        of_children[items[i].parent] += amount;
    }
    free(of_children);
}

// A StringBuilder's array and a loader's classes are parts of their holder, and never points themselves.
static bool is_inner_part(const Search *search, const Holding *holding) {
    const Holding *parent = &search->holdings->items[holding->parent];
    // One loader may keep many others, in a collection of its own.
    if (search->measure == MEASURE_CLASSES && heap_is(search->heap, parent->example, CLASSES_LOADER))
        return parent->objects > 1 || holding->link.kind != LINK_FIELD ||
               heap_origin(search->heap, holding->link.name) == ORIGIN_PLATFORM;
    HprofType element_type = class_name_element_type(holding->class_name);
    return element_type && element_type != HPROF_OBJECT && holding->link.kind == LINK_FIELD &&
           heap_origin(search->heap, holding->link.name) == ORIGIN_PLATFORM;
}

static bool is_followed(const Search *search, uint32_t child) {
    const Holding *holding = &search->holdings->items[child];
    uint64_t gain = search->subtrees[child].gain;
    if (gain < search->least) return false;
    if (holding->parent == 0) return true;
    return !is_inner_part(search, holding) &&
           (search->earlier || gain >= search->subtrees[holding->parent].gain / HEAVY_FRACTION);
}

// Whether it grew mostly by having more objects, rather than larger ones.
static bool has_multiplied(const Search *search, uint32_t index) {
    const Holding *holding = &search->holdings->items[index];
    uint64_t before = search->earlier[index].objects;
    return holding->objects > before && (double)holding->total[MEASURE_BYTES] / (double)holding->objects *
                                                (double)(holding->objects - before) * 2 >=
                                            (double)amount_of(search, index, MEASURE_BYTES);
}

// Whether the child is one of the things that have gathered in its parent, with `fan_out` members each.
static bool is_gathered(const Search *search, uint32_t child, double fan_out) {
    const Holding *items = search->holdings->items;
    uint32_t parent = items[child].parent;
    // A thread's ThreadLocals are separate owners, and however many it has, so are its locals.
    if (items[child].link.kind == LINK_THREAD_LOCAL || items[child].link.kind == LINK_LOCAL) return false;
    if (!search->earlier) return fan_out >= 2;
    return (link_is_member(items[child].link) && has_multiplied(search, child)) ||
           (items[parent].folded > search->earlier[parent].folded + FEW_MEMBERS &&
            has_multiplied(search, parent));
}

// The fan-out from which a collection inside the members is the point, rather than their container.
static double outweighing_fan_out(const Search *search, uint32_t child, double fan_out) {
    const Holding *parent = &search->holdings->items[search->holdings->items[child].parent];
    if (search->measure == MEASURE_BYTES &&
        search->subtrees[child].largest >= parent->total[MEASURE_BYTES] / 4)
        return FEW_MEMBERS;
    return fan_out > FEW_MEMBERS ? MAX(2 * fan_out, FAR_LARGER * FEW_MEMBERS) : FAR_LARGER * fan_out;
}

// What is left of a holding is a point if it is most of it. Growth has no such floor, since no byte may go
// unreported; but members that are many, or mere arrays, have no name but their container's.
static bool is_point(const Search *search, uint32_t index, int64_t amount) {
    const Holding *holding = &search->holdings->items[index];
    if (index == 0 || amount < (int64_t)search->least) return false;
    if (!search->earlier) return amount >= amount_of(search, index, search->measure) / 2;
    bool is_array = class_name_element_type(holding->class_name);
    if (link_is_member(holding->link) || holding->link.kind == LINK_REFERENT)
        return !is_array && holding->objects <= FEW_MEMBERS;
    return !is_array || holding->link.kind != LINK_FIELD ||
           heap_origin(search->heap, holding->link.name) != ORIGIN_PLATFORM;
}

// Records the points at or under a holding. It recurses as deep as the holdings tree, whose depth is limited.
static Found descend(Search *search, uint32_t index) {
    const Holding *items = search->holdings->items;
    double fan_out = index ? accumulation_fan_out(search->holdings, index) : 1;
    Found found = {.fan_out = fan_out};
    for (uint32_t at = items[index].first_child; at; at = items[at].next_sibling) {
        if (!is_followed(search, at)) continue;
        size_t before = search->points.count;
        Found inner = descend(search, at);
        if (is_gathered(search, at, fan_out) && inner.fan_out < outweighing_fan_out(search, at, fan_out)) {
            search->points.count = before;
            continue;
        }
        found = (Found){MAX(found.fan_out, inner.fan_out), found.amount + inner.amount,
                        found.bytes + inner.bytes};
    }
    int64_t amount = amount_of(search, index, search->measure),
            bytes = amount_of(search, index, MEASURE_BYTES);
    bool has_point = is_point(search, index, amount - found.amount);
    if (has_point)
        ARRAY_PUSH(&search->points,
                   (AccumulationPoint){index, (uint64_t)(amount - found.amount),
                                       (uint64_t)(bytes - found.bytes), (uint64_t)found.bytes});
    // Growth that is no point here adds to that of the holding above.
    return has_point || !search->earlier ? (Found){found.fan_out, amount, bytes} : found;
}

static int compare_points(const void *left_item, const void *right_item) {
    const AccumulationPoint *left = left_item, *right = right_item;
    return left->amount != right->amount ? COMPARE(right->amount, left->amount)
                                         : COMPARE(left->holding, right->holding);
}

static AccumulationPoints find(Search search) {
    search.subtrees = memory_new(search.holdings->count, sizeof *search.subtrees);
    sum_subtrees(&search);
    descend(&search, 0);
    free(search.subtrees);
    ARRAY_SORT(&search.points, compare_points);
    return search.points;
}

AccumulationPoints accumulation_find(const Heap *heap, const Holdings *holdings, Measure measure) {
    return find((Search){heap, holdings, NULL, measure,
                         .least = holdings->items[0].total[measure] * LEAST_PERCENT / 100 + 1});
}

AccumulationPoints accumulation_find_growth(const Heap *heap, const Holdings *holdings,
                                            const EarlierHolding *earlier, uint64_t least) {
    return find((Search){heap, holdings, earlier, MEASURE_BYTES, .least = least});
}
