#include "analyzer/diagnose/piles.h"

#include "analyzer/heap/names.h"
#include "base/text.h"

#include <string.h>

enum {
    MOST_SUSPECTS = 20,
    LEAST_PERCENT = 1,   // of the whole, for a suspect
    HEAVY_FRACTION = 10, // a child is followed if it has this part of its parent
    SMALL_FAN = 16,      // so few members are shards or stripes if each has a far larger pile inside
    FAR_LARGER = 8,
};

typedef struct {
    uint32_t holding;
    uint64_t amount;
    uint64_t bytes, bytes_elsewhere; // its own, and those of the piles below it
} Pile;

typedef struct {
    Heap *heap;
    const Holdings *holdings;
    Measure measure;
    uint64_t least;
    uint64_t *largest_below; // by holding: the most that one object in or under it retains
    uint64_t *reclaimable;   // by holding: the bytes under soft and weak references
    ARRAY(Pile) piles;
} Descent;

static bool is_member(LinkKind kind) {
    return kind == LINK_KEY || kind == LINK_VALUE || kind == LINK_ELEMENT || kind == LINK_THREAD_LOCAL;
}

// How many members its containers have together.
static uint64_t count_members(const Holding *items, uint32_t index) {
    uint64_t keys = 0, others = 0;
    for (uint32_t child = items[index].first_child; child; child = items[child].next_sibling)
        if (is_member(items[child].link.kind))
            *(items[child].link.kind == LINK_KEY ? &keys : &others) +=
                items[child].objects - items[child].folded;
    return MAX(keys, others);
}

static double fan_of(const Holding *items, uint32_t index) {
    double objects = (double)MAX(items[index].objects, 1),
           heads = (double)MAX(items[index].objects - items[index].folded, 1);
    return MAX((double)count_members(items, index) / objects, objects / heads);
}

// Nobody thinks of a StringBuilder's array, or of a loader's classes, as a thing apart.
static bool is_part_of_parent(const Descent *descent, const Holding *parent, const Holding *child) {
    if (descent->measure == MEASURE_CLASSES && heap_is(descent->heap, parent->example, CLASSES_LOADER))
        return true;
    HprofType element_type = class_name_element_type(child->class_name);
    return element_type && element_type != HPROF_OBJECT && child->link.kind == LINK_FIELD &&
           heap_origin(descent->heap, child->link.name) == ORIGIN_PLATFORM;
}

// Records the piles at or under a holding, and returns the largest fan among them. It recurses as deep as the
// holdings tree, whose depth is limited.
static double descend(Descent *descent, uint32_t index) {
    const Holding *items = descent->holdings->items, *holding = &items[index];
    uint64_t amount = holding->total[descent->measure];
    double fan = index ? fan_of(items, index) : 1, largest_fan = fan;
    Pile pile = {index, amount, holding->total[MEASURE_BYTES], 0};
    for (uint32_t at = holding->first_child; at; at = items[at].next_sibling) {
        uint64_t child_amount = items[at].total[descent->measure];
        if (child_amount < descent->least) continue;
        if (index &&
            (child_amount < amount / HEAVY_FRACTION || is_part_of_parent(descent, holding, &items[at])))
            continue;
        bool has_giant = descent->measure == MEASURE_BYTES && descent->largest_below[at] >= amount / 4;

        size_t before = descent->piles.count;
        double inner_fan = descend(descent, at);
        // A thread's ThreadLocals are separate owners.
        bool is_container = fan >= 2 && items[at].link.kind != LINK_THREAD_LOCAL;
        double needed_fan = has_giant         ? SMALL_FAN
                            : fan > SMALL_FAN ? MAX(2 * fan, FAR_LARGER * SMALL_FAN)
                                              : FAR_LARGER * fan;
        if (is_container && inner_fan < needed_fan) {
            descent->piles.count = before;
            continue;
        }
        largest_fan = MAX(largest_fan, inner_fan);
        pile.amount -= child_amount;
        pile.bytes -= items[at].total[MEASURE_BYTES];
        pile.bytes_elsewhere += items[at].total[MEASURE_BYTES];
    }
    if (index && pile.amount >= MAX(descent->least, amount / 2)) ARRAY_PUSH(&descent->piles, pile);
    return largest_fan;
}

static void sum_below(Descent *descent) {
    const Holding *items = descent->holdings->items;
    for (uint32_t i = descent->holdings->count; i-- > 1;) {
        Link link = items[i].link;
        if (link.kind == LINK_REFERENT && strcmp(link.name, REACHABILITY_NAMES[REACH_FINAL]) != 0)
            descent->reclaimable[i] = items[i].total[MEASURE_BYTES];
        descent->reclaimable[items[i].parent] += descent->reclaimable[i];
        descent->largest_below[i] = MAX(descent->largest_below[i], items[i].largest);
        descent->largest_below[items[i].parent] =
            MAX(descent->largest_below[items[i].parent], descent->largest_below[i]);
    }
}

// The class that most of the pile is: a map's values if it has any, or what a chain of links refers to.
static void describe_contents(const Heap *heap, const Holding *items, uint32_t index, Facts *facts) {
    const Holding *best = NULL;
    for (uint32_t at = items[index].first_child; at; at = items[at].next_sibling) {
        const Holding *child = &items[at];
        if (!is_member(child->link.kind) && child->link.kind != LINK_REFERENT) continue;
        if (!best || (best->link.kind == LINK_KEY && child->link.kind == LINK_VALUE &&
                      child->objects >= best->objects / 2 &&
                      heap_origin(heap, child->class_name) >= heap_origin(heap, best->class_name) &&
                      child->total[MEASURE_BYTES] >= best->total[MEASURE_BYTES] / 2))
            best = child;
    }
    if (!best) return;
    uint64_t alike = best->objects - best->folded, members = MAX(count_members(items, index), alike);
    facts_set(facts, FACT_CONTENTS, (double)members, best->class_name);
    facts_set(facts, FACT_MIXED, alike < members - members / 5, NULL);
}

// The largest fan along the heaviest chain below a holding.
static double fan_below(const Holding *items, uint32_t index) {
    double fan = 0;
    for (uint32_t at = items[index].first_child;
         at && items[at].total[MEASURE_BYTES] > items[index].total[MEASURE_BYTES] / 3;
         at = items[at].first_child)
        fan = MAX(fan, fan_of(items, at));
    return fan;
}

// Members that are small in themselves may each keep something large that they were made from.
static void find_pin(const Holding *items, uint32_t index, Facts *facts) {
    const Holding *member = &items[items[index].first_child], *pinned = &items[member->first_child];
    if (!items[index].first_child || !member->first_child ||
        pinned->total[MEASURE_BYTES] < items[index].total[MEASURE_BYTES] / 4 * 3)
        return;
    const char *field = pinned->link.name;
    if (strstr(field, "SubList.") || strstr(field, "SubMap.") || text_ends_with(field, ".this$0"))
        facts_set(facts, FACT_PINS, (double)pinned->objects, pinned->class_name);
}

// All threads of a class share a holding, so how many of them lead to this one is an estimate.
static double count_threads(const Holding *items, uint32_t index) {
    uint64_t count = items[index].objects;
    for (; items[index].parent; index = items[index].parent)
        count = MIN(count, items[items[index].parent].objects);
    return items[index].largest >= items[index].total[MEASURE_BYTES] / 5 * 4 ? 1 : (double)count;
}

static Tenure tenure_of(const Link *links, size_t count) {
    for (size_t i = count; i-- > 0;) {
        if (links[i].kind == LINK_STATIC || links[i].kind == LINK_CLASS_ROOT) return TENURE_STATIC;
        if (links[i].kind == LINK_THREAD_LOCAL) return TENURE_THREAD_LOCAL;
        if (links[i].kind == LINK_LOCAL) return TENURE_FRAME;
    }
    return links[0].kind == LINK_THREAD ? TENURE_THREAD : TENURE_OTHER;
}

static Suspect make_suspect(const Descent *descent, Pile pile, Area area, Arena *arena) {
    const Heap *heap = descent->heap;
    const Holding *items = descent->holdings->items, *holding = &items[pile.holding];
    size_t count;
    const Link *links = holdings_path(descent->holdings, pile.holding, &count, arena);
    Suspect suspect = {.area = area,
                       .facts = facts_none(),
                       .tenure = tenure_of(links, count),
                       .owner = holdings_owner(heap, descent->holdings, pile.holding),
                       .class_name = holding->class_name,
                       .object = holding->example,
                       .holding = pile.holding,
                       .retained = pile.bytes};
    Facts *facts = &suspect.facts;
    int owner = link_find_owner(heap, links, count);
    facts_set(facts, FACT_OWNER_KIND, owner < 0 ? 0 : links[owner].kind, NULL);
    for (size_t i = 0; i < count; i++)
        if (links[i].kind == LINK_STATIC || links[i].kind == LINK_FIELD)
            facts_set(facts, FACT_SITE, 1, links[i].name);
    facts_set(facts, FACT_GROUP, (double)holding->objects, NULL);
    facts_set(facts, FACT_LINKED, holding->folded > holding->objects / 2 ? (double)holding->folded : 0, NULL);
    facts_set(facts, FACT_REMAINDER, (double)pile.bytes_elsewhere, NULL);
    facts_set(facts, FACT_AMOUNT, area == AREA_HEAP ? 0 : (double)pile.amount, NULL);
    uint64_t reclaimable = descent->reclaimable[pile.holding];
    for (uint32_t top = pile.holding; items[top].parent; top = items[top].parent)
        if (items[top].link.kind == LINK_REFERENT &&
            descent->reclaimable[top] == items[top].total[MEASURE_BYTES])
            reclaimable = pile.bytes;
    facts_set(facts, FACT_RECLAIMABLE, (double)MIN(reclaimable, pile.bytes), NULL);
    if (links[0].kind == LINK_THREAD && suspect.tenure != TENURE_STATIC)
        facts_set(facts, FACT_THREADS, count_threads(items, pile.holding), NULL);
    find_pin(items, pile.holding, facts);
    facts_set(facts, FACT_NESTED, fan_below(items, pile.holding), NULL);
    describe_contents(heap, items, pile.holding, facts);
    return suspect;
}

// One field may be reached by several chains.
static bool merge_into_twin(Suspect *suspects, size_t count, const Suspect *suspect) {
    static const FactId SUMMED[] = {FACT_GROUP,  FACT_CONTENTS,    FACT_LINKED,
                                    FACT_AMOUNT, FACT_RECLAIMABLE, FACT_THREADS};
    for (Suspect *twin = suspects; twin < suspects + count; twin++) {
        const char *contents = suspect->facts.of[FACT_CONTENTS].subject,
                   *twin_contents = twin->facts.of[FACT_CONTENTS].subject;
        if (strcmp(twin->owner, suspect->owner) != 0 || strcmp(twin->class_name, suspect->class_name) != 0 ||
            strcmp(contents, twin_contents) != 0)
            continue;
        twin->retained += suspect->retained;
        for (size_t i = 0; i < COUNT_OF(SUMMED); i++)
            twin->facts.of[SUMMED[i]].value += suspect_fact(suspect, SUMMED[i]);
        return true;
    }
    return false;
}

static int compare_piles(const void *left_item, const void *right_item) {
    const Pile *left = left_item, *right = right_item;
    return left->amount != right->amount ? COMPARE(right->amount, left->amount)
                                         : COMPARE(left->holding, right->holding);
}

// Soft references give way before memory runs out, so they count for little.
static double rank_of(const Suspect *suspect) {
    if (suspect->area != AREA_HEAP) return suspect_fact(suspect, FACT_AMOUNT);
    return (double)suspect_firm_bytes(suspect) + suspect_fact(suspect, FACT_RECLAIMABLE) / FAR_LARGER;
}

static int compare_suspects(const void *left_item, const void *right_item) {
    const Suspect *left = left_item, *right = right_item;
    return rank_of(left) != rank_of(right) ? COMPARE(rank_of(right), rank_of(left))
                                           : COMPARE(left->holding, right->holding);
}

static Descent start_descent(Heap *heap, const Holdings *holdings, Measure measure) {
    Descent descent = {.heap = heap,
                       .holdings = holdings,
                       .measure = measure,
                       .least = holdings->items[0].total[measure] * LEAST_PERCENT / 100 + 1,
                       .largest_below = memory_new(holdings->count, sizeof(uint64_t)),
                       .reclaimable = memory_new(holdings->count, sizeof(uint64_t))};
    sum_below(&descent);
    return descent;
}

static void end_descent(Descent *descent) {
    free(descent->piles.items);
    free(descent->largest_below);
    free(descent->reclaimable);
}

Suspect piles_suspect_at(Heap *heap, const Holdings *holdings, uint32_t holding, Arena *arena) {
    Descent descent = start_descent(heap, holdings, MEASURE_BYTES);
    uint64_t bytes = holdings->items[holding].total[MEASURE_BYTES];
    Suspect suspect = make_suspect(&descent, (Pile){holding, bytes, bytes, 0}, AREA_HEAP, arena);
    end_descent(&descent);
    return suspect;
}

void piles_find(Heap *heap, const Holdings *holdings, Area area, Findings *findings) {
    Descent descent = start_descent(heap, holdings, AREA_MEASURES[area]);
    descend(&descent, 0);
    ARRAY_SORT(&descent.piles, compare_piles);
    ARRAY(Suspect) suspects = {0};
    for (size_t i = 0; i < descent.piles.count; i++) {
        Suspect suspect = make_suspect(&descent, descent.piles.items[i], area, &findings->arena);
        if (area == AREA_METASPACE)
            suspect.facts.of[FACT_AMOUNT].subject = findings->facts.of[FACT_UNLOADABLE_CLASSES].subject;
        if (!merge_into_twin(suspects.items, suspects.count, &suspect)) ARRAY_PUSH(&suspects, suspect);
    }
    ARRAY_SORT(&suspects, compare_suspects);
    for (size_t i = 0; i < MIN(suspects.count, MOST_SUSPECTS); i++)
        ARRAY_PUSH(&findings->suspects, suspects.items[i]);
    free(suspects.items);
    end_descent(&descent);
}
