#include "analyzer/growth/growth.h"

#include "analyzer/growth/matching.h"
#include "analyzer/growth/moved_holdings.h"
#include "analyzer/growth/pool_owners.h"
#include "analyzer/heap/names.h"
#include "analyzer/heap/threads.h"
#include "analyzer/ownership/accumulation.h"

#include <string.h>

enum {
    EXAMPLE_EDGES = 8,      // of each part of a collection
    EXAMPLE_HOLDINGS = 256, // how many of the most changed holdings are searched for examples of classes,
    EXAMPLE_OBJECTS = 64,   // and how many objects in each
};

// One later holding, with what it was before.
typedef struct {
    Change bytes, objects; // at first its own; then with all below it that is in no row
    Change count, members;
    int64_t own_delta;
} Compared;

// Classes that are too small for the baseline count as unchanged.
static NamedSize class_gain(const Baseline *earlier, NamedSize now) {
    NamedSize then = named_sizes_find(earlier->classes, now.name);
    if (now.bytes <= MAX(then.bytes, BASELINE_LEAST_BYTES)) return (NamedSize){0};
    return (NamedSize){.objects = now.objects - MIN(then.objects, now.objects),
                       .bytes = now.bytes - then.bytes};
}

static void limit_gain(Change *change, uint64_t most) {
    change->before = MAX(change->before, change->after - MIN(most, change->after));
}

// A baseline of version 1 charged shared objects along other chains. A holding that gained more than all
// classes together has objects that were charged elsewhere, so it is credited only with the gain of its own
// class.
static void discount_other_chains(Growth *growth, const Heap *heap, const Baseline *earlier,
                                  Compared *compared, Arena *scratch) {
    NamedSizes classes = named_sizes_of_classes(heap, scratch);
    uint64_t all_gains = 0;
    for (size_t i = 0; i < classes.count; i++) all_gains += class_gain(earlier, classes.items[i]).bytes;
    for (uint32_t i = 1; i < growth->holdings.count; i++) {
        Compared *here = &compared[i];
        if (change_delta(here->bytes) <= (int64_t)(all_gains + all_gains / 8)) continue;
        NamedSize now = named_sizes_find(classes, growth->holdings.items[i].class_name);
        NamedSize gain = now.bytes ? class_gain(earlier, now) : now;
        limit_gain(&here->bytes, gain.bytes);
        limit_gain(&here->objects, gain.objects);
        limit_gain(&here->count, gain.objects);
        growth->totals_before[i][MEASURE_BYTES] = here->bytes.before;
    }
}

static uint64_t share_of(uint64_t amount, Move move) {
    return (uint64_t)((double)amount * move.share + 0.5);
}

static void hand_over(uint64_t *from, uint64_t *to, uint64_t amount) {
    amount = MIN(amount, *from);
    *from -= amount;
    *to += amount;
}

static void follow_moves(Growth *growth, const Holdings *earlier, const uint32_t *heirs, Compared *compared) {
    Moves moves = moved_holdings_find(earlier, &growth->holdings, growth->earlier_of);
    growth->has_moved_data = arena_new(&growth->arena, growth->holdings.count, sizeof(bool));
    for (size_t i = 0; i < moves.count; i++) {
        Move move = moves.items[i];
        const Holding *old = &earlier->items[move.earlier];
        uint32_t heir = heirs[move.earlier];
        Compared *from = &compared[heir], *to = &compared[move.later];
        hand_over(&from->bytes.before, &to->bytes.before, share_of(old->own[MEASURE_BYTES], move));
        hand_over(&from->objects.before, &to->objects.before, share_of(old->objects + old->others, move));
        to->count.before += share_of(old->objects, move);
        uint32_t parent = growth->holdings.items[move.later].parent;
        if (link_is_member(old->link) && old->link.kind != LINK_KEY &&
            growth->earlier_of[parent] == NO_HOLDING)
            compared[parent].members.before += share_of(old->objects, move);
        for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
            hand_over(&growth->totals_before[heir][measure], &growth->totals_before[move.later][measure],
                      share_of(old->own[measure], move));
        for (uint32_t above = move.later; above; above = growth->holdings.items[above].parent)
            growth->has_moved_data[above] = true;
    }
    free(moves.items);
}

// An earlier holding with no partner counts for the nearest one above it that has.
static Compared *compare_holdings(Growth *growth, Query *query, const Baseline *baseline, Arena *scratch) {
    const Holdings *later = &growth->holdings, *earlier = &baseline->holdings;
    const uint32_t *earlier_of = growth->earlier_of = matching_find(query, earlier, later, &growth->arena);
    Compared *compared = arena_new(scratch, later->count, sizeof *compared);
    uint32_t *heirs = arena_new(scratch, earlier->count, sizeof *heirs);
    for (uint32_t i = 0; i < later->count; i++) {
        const Holding *holding = &later->items[i];
        compared[i] = (Compared){.bytes.after = holding->own[MEASURE_BYTES],
                                 .objects.after = holding->objects + holding->others,
                                 .count.after = holding->objects,
                                 .members.after = accumulation_members(later, i)};
        if (earlier_of[i] == NO_HOLDING) continue;
        heirs[earlier_of[i]] = i;
        compared[i].count.before = earlier->items[earlier_of[i]].objects;
        compared[i].members.before = accumulation_members(earlier, earlier_of[i]);
    }
    for (uint32_t i = 0; i < earlier->count; i++) {
        const Holding *old = &earlier->items[i];
        if (heirs[i] == 0) heirs[i] = heirs[old->parent];
        compared[heirs[i]].bytes.before += old->own[MEASURE_BYTES];
        compared[heirs[i]].objects.before += old->objects + old->others;
        for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
            growth->totals_before[heirs[i]][measure] += old->own[measure];
    }
    if (baseline->version == 1) {
        follow_moves(growth, earlier, heirs, compared);
        discount_other_chains(growth, query->heap, baseline, compared, scratch);
    }
    for (uint32_t i = later->count; i-- > 1;) {
        uint32_t parent = later->items[i].parent;
        compared[i].own_delta = change_delta(compared[i].bytes);
        for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
            growth->totals_before[parent][measure] += growth->totals_before[i][measure];
    }
    return compared;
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

static bool *find_points(const Heap *heap, const Growth *growth, const Baseline *earlier, uint64_t least,
                         Arena *scratch) {
    EarlierHolding *before = arena_new(scratch, growth->holdings.count, sizeof *before);
    for (uint32_t i = 0; i < growth->holdings.count; i++) {
        memcpy(before[i].total, growth->totals_before[i], sizeof before[i].total);
        if (growth->earlier_of[i] == NO_HOLDING) continue;
        before[i].objects = earlier->holdings.items[growth->earlier_of[i]].objects;
        before[i].folded = earlier->holdings.items[growth->earlier_of[i]].folded;
    }
    AccumulationPoints points = accumulation_find_growth(heap, &growth->holdings, before, least);
    bool *is_point = arena_new(scratch, growth->holdings.count, sizeof *is_point);
    for (size_t i = 0; i < points.count; i++) is_point[points.items[i].holding] = true;
    free(points.items);
    return is_point;
}

// A row has its point, and all under it that is under no other point.
static void add_rows(const Heap *heap, Growth *growth, Compared *compared, const bool *is_point) {
    for (uint32_t i = growth->holdings.count; i-- > 1;) {
        const Holding *holding = &growth->holdings.items[i];
        const Compared *here = &compared[i];
        if (is_point[i]) {
            ARRAY_PUSH(&growth->owners,
                       (OwnerGrowth){holdings_owner(heap, &growth->holdings, i), i, here->bytes,
                                     here->objects, here->members.after ? here->members : here->count,
                                     .example = holding->example});
            continue;
        }
        change_add(&compared[holding->parent].bytes, here->bytes);
        change_add(&compared[holding->parent].objects, here->objects);
    }
}

static int compare_own_growth(const void *left_item, const void *right_item) {
    const Compared *left = *(const Compared *const *)left_item, *right = *(const Compared *const *)right_item;
    return left->own_delta != right->own_delta ? COMPARE(right->own_delta, left->own_delta)
                                               : COMPARE(left, right);
}

static uint64_t class_key(const Heap *heap, ObjectIndex object, Arena *scratch) {
    return map_text_key(heap_stable_name(heap, heap_class(heap, object)->name, scratch));
}

// Nodes and tables have no holdings of their own, so they are looked for inside the collection.
static void note_insides(const Heap *heap, ObjectIndex collection, Map *examples, Arena *scratch) {
    ObjectIndex parts[EXAMPLE_OBJECTS] = {collection};
    for (size_t next = 0, count = 1; next < count; next++) {
        map_put_first(examples, class_key(heap, parts[next], scratch), parts[next]);
        Edges edges = heap_edges(heap, parts[next]);
        for (uint64_t edge = edges.first; edge < MIN(edges.end, edges.first + EXAMPLE_EDGES); edge++) {
            ObjectIndex target = heap_target(heap, edge);
            if (count < EXAMPLE_OBJECTS && role_leads_inside(collection_role(heap, parts[next], next > 0,
                                                                             heap_slot(heap, edge), target)))
                parts[count++] = target;
        }
    }
}

// From a class's key to an instance in the holding where that class grew most.
static Map find_examples(const Heap *heap, const Growth *growth, const Compared *compared, Arena *scratch) {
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

static void find_classes(Growth *growth, const Heap *heap, const Baseline *earlier, const Map *examples) {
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

Growth growth_measure(Query *later, const Baseline *earlier) {
    const Summary *summary = &later->heap->summary;
    Growth growth = {.bytes = {earlier->bytes, summary_bytes(summary)},
                     .objects = {earlier->objects, summary_objects(summary)},
                     .class_count = {earlier->class_count, summary->classes},
                     .loaders = {earlier->loaders, summary->loaders},
                     .threads = {earlier->threads, threads_list(later->heap)->count}};
    growth.holdings = holdings_load(later->heap, &growth.arena);
    growth.totals_before = arena_new(&growth.arena, growth.holdings.count, sizeof *growth.totals_before);
    Arena scratch = {0};
    Compared *compared = compare_holdings(&growth, later, earlier, &scratch);
    // A holding that was just too small for the baseline must not pass for growth.
    uint64_t least = 2 * baseline_least_holding(MAX(growth.bytes.before, growth.bytes.after));
    add_rows(later->heap, &growth, compared, find_points(later->heap, &growth, earlier, least, &scratch));
    pool_owners_name(&growth, later, earlier, (int64_t)least);
    merge_owners(&growth);
    Map examples = find_examples(later->heap, &growth, compared, &scratch);
    find_classes(&growth, later->heap, earlier, &examples);
    map_destroy(&examples);
    arena_destroy(&scratch);
    return growth;
}

void growth_destroy(Growth *growth) {
    free(growth->owners.items);
    free(growth->classes.items);
    arena_destroy(&growth->arena);
}

Chain growth_chain(Query *later, const OwnerGrowth *row, bool show_values, Arena *arena) {
    if (!row->field.name) return chain_find(later, row->example, COLUMN_HOLDER, show_values, arena);
    Link field = {row->field.kind, arena_text(arena, row->field.name)};
    return chain_through(later, row->source, field, row->target, show_values, arena);
}
