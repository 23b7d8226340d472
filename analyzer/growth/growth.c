#include "analyzer/growth/growth.h"

#include "analyzer/growth/matching.h"
#include "analyzer/heap/names.h"
#include "analyzer/heap/threads.h"

#include <string.h>

enum {
    SMALL_FAN = 16, // so few new members are shards or tenants if each has a far larger pile inside
    FAR_LARGER = 8,
    EXAMPLE_HOLDINGS = 256, // how many of the most changed holdings are searched for examples of classes,
    EXAMPLE_OBJECTS = 64,   // and how many objects in each
};

// One later holding, with what it was before.
typedef struct {
    Change bytes, objects; // at first its own; then with all below it that is in no row
    Change count, members;
    uint64_t linked_before;
    int64_t own_delta;
    uint64_t most_below;   // the most objects that any holding at or below it has
    bool is_inside_a_pile; // its growth belongs to a holding above
} Compared;

static uint64_t count_members(const Holdings *holdings, uint32_t index) {
    const Holding *items = holdings->items;
    uint64_t keys = 0, others = 0;
    for (uint32_t at = items[index].first_child; at; at = items[at].next_sibling)
        if (link_is_member(items[at].link))
            *(items[at].link.kind == LINK_KEY ? &keys : &others) += items[at].objects - items[at].folded;
    return MAX(keys, others);
}

// An earlier holding with no partner counts for the nearest one above it that has.
static Compared *compare_holdings(Growth *growth, Heap *heap, const Holdings *earlier, Arena *scratch) {
    const Holdings *later = &growth->holdings;
    const uint32_t *earlier_of = matching_find(heap, earlier, later, scratch);
    Compared *compared = arena_new(scratch, later->count, sizeof *compared);
    uint32_t *heirs = arena_new(scratch, earlier->count, sizeof *heirs);
    for (uint32_t i = 0; i < later->count; i++) {
        const Holding *holding = &later->items[i];
        compared[i] = (Compared){.bytes.after = holding->own[MEASURE_BYTES],
                                 .objects.after = holding->objects + holding->strays,
                                 .count.after = holding->objects,
                                 .members.after = count_members(later, i)};
        if (earlier_of[i] == NO_HOLDING) continue;
        heirs[earlier_of[i]] = i;
        compared[i].count.before = earlier->items[earlier_of[i]].objects;
        compared[i].linked_before = earlier->items[earlier_of[i]].folded;
        compared[i].members.before = count_members(earlier, earlier_of[i]);
    }
    for (uint32_t i = 0; i < earlier->count; i++) {
        const Holding *old = &earlier->items[i];
        if (heirs[i] == 0) heirs[i] = heirs[old->parent];
        compared[heirs[i]].bytes.before += old->own[MEASURE_BYTES];
        compared[heirs[i]].objects.before += old->objects + old->strays;
        for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
            growth->totals_before[heirs[i]][measure] += old->own[measure];
    }
    for (uint32_t i = later->count; i-- > 1;) {
        uint32_t parent = later->items[i].parent;
        compared[i].own_delta = change_delta(compared[i].bytes);
        compared[i].most_below = MAX(compared[i].most_below, later->items[i].objects);
        compared[parent].most_below = MAX(compared[parent].most_below, compared[i].most_below);
        for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
            growth->totals_before[parent][measure] += growth->totals_before[i][measure];
    }
    return compared;
}

// Whether it grew mostly by having more objects, rather than larger ones.
static bool has_multiplied(const Growth *growth, const Compared *compared, uint32_t index) {
    Change count = compared[index].count;
    if (count.after <= count.before) return false;
    if (count.after <= SMALL_FAN && compared[index].most_below >= MAX(count.after, SMALL_FAN) * FAR_LARGER)
        return false;
    double after = (double)growth->holdings.items[index].total[MEASURE_BYTES],
           before = (double)growth->totals_before[index][MEASURE_BYTES];
    return after / (double)count.after * (double)change_delta(count) * 2 >= after - before;
}

static void find_insides_of_piles(const Growth *growth, Compared *compared) {
    const Holding *items = growth->holdings.items;
    for (uint32_t i = 1; i < growth->holdings.count; i++) {
        const Holding *holding = &items[i], *parent = &items[holding->parent];
        bool is_in_longer_list = parent->folded > compared[holding->parent].linked_before + SMALL_FAN &&
                                 has_multiplied(growth, compared, holding->parent);
        compared[i].is_inside_a_pile = compared[holding->parent].is_inside_a_pile || is_in_longer_list ||
                                       (link_is_member(holding->link) && has_multiplied(growth, compared, i));
    }
}

// Nobody thinks of a map's many values, or of a StringBuilder's array, as an owner apart.
static bool is_part_of_parent(const Heap *heap, const Holding *holding) {
    HprofType element_type = class_name_element_type(holding->class_name);
    if (link_is_member(holding->link) || holding->link.kind == LINK_REFERENT)
        return element_type || holding->objects > SMALL_FAN;
    return element_type && holding->link.kind == LINK_FIELD &&
           heap_origin(heap, holding->link.name) == ORIGIN_PLATFORM;
}

static void change_add(Change *sum, Change more) {
    sum->before += more.before;
    sum->after += more.after;
}

static int compare_owners(const void *left_item, const void *right_item) {
    const OwnerGrowth *left = left_item, *right = right_item;
    int order = COMPARE(change_delta(right->bytes), change_delta(left->bytes));
    return order ? order : COMPARE(left->holding, right->holding);
}

// One field may be reached by several chains. The row shows the one that grew most.
static void merge_owners(Growth *growth) {
    ARRAY_SORT(&growth->owners, compare_owners);
    Map places = {0};
    size_t kept = 0;
    for (size_t i = 0; i < growth->owners.count; i++) {
        OwnerGrowth row = growth->owners.items[i];
        OwnerGrowth *first = &growth->owners.items[map_put_first(&places, map_text_key(row.owner), kept)];
        if (first == &growth->owners.items[kept]) {
            growth->owners.items[kept++] = row;
            continue;
        }
        change_add(&first->bytes, row.bytes);
        change_add(&first->objects, row.objects);
        if (strcmp(growth->holdings.items[first->holding].class_name,
                   growth->holdings.items[row.holding].class_name) == 0)
            change_add(&first->entries, row.entries);
    }
    growth->owners.count = kept;
    map_destroy(&places);
    ARRAY_SORT(&growth->owners, compare_owners);
}

static void find_owners(const Heap *heap, Growth *growth, Compared *compared, int64_t least) {
    for (uint32_t i = growth->holdings.count; i-- > 1;) {
        const Holding *holding = &growth->holdings.items[i];
        const Compared *here = &compared[i];
        bool is_apart = !here->is_inside_a_pile && !is_part_of_parent(heap, holding);
        if (is_apart && change_delta(here->bytes) >= least) {
            ARRAY_PUSH(&growth->owners,
                       (OwnerGrowth){holdings_owner(heap, &growth->holdings, i), i, here->bytes,
                                     here->objects, here->members.after ? here->members : here->count});
            continue;
        }
        change_add(&compared[holding->parent].bytes, here->bytes);
        change_add(&compared[holding->parent].objects, here->objects);
    }
    merge_owners(growth);
}

static int compare_own_growth(const void *left_item, const void *right_item) {
    const Compared *left = *(const Compared *const *)left_item, *right = *(const Compared *const *)right_item;
    return left->own_delta != right->own_delta ? COMPARE(right->own_delta, left->own_delta)
                                               : COMPARE(left, right);
}

static uint64_t class_key(Heap *heap, ObjectIndex object, Arena *scratch) {
    return map_text_key(heap_stable_name(heap, heap_class(heap, object)->name, scratch));
}

// Nodes and tables have no holdings of their own, so they are looked for inside the collection.
static void note_insides(Heap *heap, ObjectIndex collection, Map *examples, Arena *scratch) {
    ObjectIndex parts[EXAMPLE_OBJECTS] = {collection};
    for (size_t next = 0, count = 1; next < count; next++) {
        map_put_first(examples, class_key(heap, parts[next], scratch), parts[next]);
        Edges edges = heap_edges(heap, parts[next]);
        for (uint64_t edge = edges.first; edge < MIN(edges.end, edges.first + FAR_LARGER); edge++) {
            ObjectIndex target = heap_target(heap, edge);
            if (count < EXAMPLE_OBJECTS && role_leads_inside(collection_role(heap, parts[next], next > 0,
                                                                             heap_slot(heap, edge), target)))
                parts[count++] = target;
        }
    }
}

// From a class's key to an instance in the holding where that class grew most.
static Map find_examples(Heap *heap, const Growth *growth, const Compared *compared, Arena *scratch) {
    uint32_t count = growth->holdings.count;
    const Compared **sorted = arena_new(scratch, count, sizeof *sorted);
    for (uint32_t i = 0; i < count; i++) sorted[i] = &compared[i];
    qsort(sorted, count, sizeof *sorted, compare_own_growth);
    Map examples = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (sorted[i] == compared) continue;
        ObjectIndex example = growth->holdings.items[sorted[i] - compared].example;
        map_put_first(&examples, class_key(heap, example, scratch), example);
        if (i < EXAMPLE_HOLDINGS || i + EXAMPLE_HOLDINGS >= count)
            note_insides(heap, example, &examples, scratch);
    }
    return examples;
}

static int compare_classes(const void *left_item, const void *right_item) {
    const ClassGrowth *left = left_item, *right = right_item;
    int order = COMPARE(change_delta(right->bytes), change_delta(left->bytes));
    return order ? order : strcmp(left->name, right->name);
}

static void find_classes(Growth *growth, Heap *heap, const Baseline *earlier, const Map *examples) {
    NamedSizes later = named_sizes_of_classes(heap, &growth->arena);
    for (const NamedSize *now = later.items; now < later.items + later.count; now++) {
        NamedSize then = named_sizes_find(earlier->classes, now->name);
        // The baseline has every class of the application, and others only from a size on.
        uint64_t least = heap_origin(heap, now->name) == ORIGIN_APPLICATION ? 1 : BASELINE_LEAST_BYTES;
        if (now->bytes >= then.bytes + least)
            ARRAY_PUSH(&growth->classes,
                       (ClassGrowth){now->name,
                                     {then.objects, now->objects},
                                     {then.bytes, now->bytes},
                                     (ObjectIndex)map_get(examples, map_text_key(now->name))});
    }
    ARRAY_SORT(&growth->classes, compare_classes);
}

Growth growth_measure(Heap *later, const Baseline *earlier) {
    const Summary *summary = &later->summary;
    Growth growth = {.bytes = {earlier->bytes, summary_bytes(summary)},
                     .objects = {earlier->objects, summary_objects(summary)},
                     .class_count = {earlier->class_count, summary->classes},
                     .loaders = {earlier->loaders, summary->loaders},
                     .threads = {earlier->threads, threads_list(later)->count}};
    growth.holdings = holdings_load(later, &growth.arena);
    growth.totals_before = arena_new(&growth.arena, growth.holdings.count, sizeof *growth.totals_before);
    Arena scratch = {0};
    Compared *compared = compare_holdings(&growth, later, &earlier->holdings, &scratch);
    find_insides_of_piles(&growth, compared);
    // A holding that was just too small for the baseline must not pass for growth.
    find_owners(later, &growth, compared,
                2 * (int64_t)baseline_least_holding(MAX(growth.bytes.before, growth.bytes.after)));
    Map examples = find_examples(later, &growth, compared, &scratch);
    find_classes(&growth, later, earlier, &examples);
    map_destroy(&examples);
    arena_destroy(&scratch);
    return growth;
}

void growth_destroy(Growth *growth) {
    free(growth->owners.items);
    free(growth->classes.items);
    arena_destroy(&growth->arena);
}
