#include "analyzer/ownership/holdings.h"

#include "analyzer/ownership/owner.h"

static int compare_totals(const void *left_item, const void *right_item) {
    const Holding *left = *(Holding *const *)left_item, *right = *(Holding *const *)right_item;
    uint64_t left_bytes = left->total[MEASURE_BYTES], right_bytes = right->total[MEASURE_BYTES];
    return left_bytes != right_bytes ? COMPARE(left_bytes, right_bytes) : COMPARE(right, left);
}

void holdings_finish(Holdings *holdings) {
    Holding *items = holdings->items, **smallest_first = memory_new(holdings->count, sizeof *smallest_first);
    for (uint32_t i = holdings->count; i-- > 0;) {
        smallest_first[i] = &items[i];
        for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
            items[i].total[measure] += items[i].own[measure];
            if (i > 0) items[items[i].parent].total[measure] += items[i].total[measure];
        }
    }
    qsort(smallest_first + 1, holdings->count - 1, sizeof *smallest_first, compare_totals);
    for (uint32_t i = 1; i < holdings->count; i++) {
        Holding *holding = smallest_first[i], *parent = &items[holding->parent];
        holding->next_sibling = parent->first_child;
        parent->first_child = (uint32_t)(holding - items);
    }
    free(smallest_first);
}

void holdings_save(const Holdings *holdings, Store *store) {
    StoreRows rows = store_rows_begin(store, "holdings", "uuuttulllllll");
    for (uint32_t i = 0; i < holdings->count; i++) {
        const Holding *holding = &holdings->items[i];
        store_rows_add(&rows, i, holding->parent, (uint32_t)holding->link.kind, holding->link.name,
                       holding->class_name, holding->example, holding->largest, holding->objects,
                       holding->folded, holding->others, holding->own[MEASURE_BYTES],
                       holding->own[MEASURE_CLASSES], holding->own[MEASURE_DIRECT]);
    }
    store_rows_end(&rows);
}

Holdings holdings_load(const Heap *heap, Arena *arena) {
    enum { PARENT = 1, LINK, VIA, CLASS, EXAMPLE, LARGEST, OBJECTS, FOLDED, OTHERS, BYTES, CLASSES, DIRECT };
    ARRAY(Holding) loaded = {0};
    bool is_sound = true;
    for (TableScan scan = table_scan(heap->store, "holdings"); table_next(&scan);) {
        const TableCell *cells = scan.cells;
        is_sound &= cells[PARENT].number < MAX(loaded.count, 1) && cells[LINK].number < LINK_KIND_COUNT &&
                    cells[EXAMPLE].number < heap->object_count;
        ARRAY_PUSH(&loaded,
                   (Holding){.parent = (uint32_t)cells[PARENT].number,
                             .link = {(LinkKind)cells[LINK].number, arena_text(arena, cells[VIA].text)},
                             .class_name = arena_text(arena, cells[CLASS].text),
                             .example = (ObjectIndex)cells[EXAMPLE].number,
                             .largest = cells[LARGEST].number,
                             .objects = cells[OBJECTS].number,
                             .folded = cells[FOLDED].number,
                             .others = cells[OTHERS].number,
                             .own = {cells[BYTES].number, cells[CLASSES].number, cells[DIRECT].number}});
    }
    if (!is_sound || loaded.count == 0) {
        store_damaged(heap->store, "its holdings are wrong");
        loaded.count = 0;
        ARRAY_PUSH(&loaded, (Holding){.link.name = "", .class_name = ""});
    }
    Holdings holdings = {arena_copy(arena, loaded.items, loaded.count, sizeof(Holding)),
                         (uint32_t)loaded.count};
    free(loaded.items);
    holdings_finish(&holdings);
    return holdings;
}

Holdings holdings_narrow(const Heap *heap, const bool *is_chosen, Arena *arena) {
    enum { MANY_INSTANCES = 200000, MOST_MISSED_PERCENT = 1 };
    Map by_name = {0};
    Totals missed = {0};
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        const Class *klass = &heap->classes.items[i];
        if (!is_chosen[i]) continue;
        missed.instances += klass->totals.instances;
        missed.shallow += klass->totals.shallow;
        // The holding of an object array has more than the arrays' own bytes.
        if (klass->element_type != HPROF_OBJECT) map_put(&by_name, map_text_key(klass->name), i);
    }
    uint64_t instances = missed.instances;
    Holdings holdings = instances >= MANY_INSTANCES ? holdings_load(heap, arena) : (Holdings){0};
    for (uint32_t i = 0; i < holdings.count; i++) {
        Holding *holding = &holdings.items[i];
        uint64_t index = map_get(&by_name, map_text_key(holding->class_name));
        const Class *klass = index == MAP_MISSING ? NULL : &heap->classes.items[index];
        Holding narrowed = {
            .parent = holding->parent, .link = holding->link, .class_name = holding->class_name};
        if (klass) {
            narrowed.objects = holding->objects;
            narrowed.own[MEASURE_BYTES] =
                klass->element_type ? holding->own[MEASURE_BYTES] : holding->objects * klass->instance_size;
        }
        missed.instances -= narrowed.objects;
        missed.shallow -= narrowed.own[MEASURE_BYTES];
        *holding = narrowed;
    }
    map_destroy(&by_name);
    if (holdings.count == 0 || missed.instances > instances / 100 * MOST_MISSED_PERCENT) return (Holdings){0};
    holdings.items[0].others = missed.instances;
    holdings.items[0].own[MEASURE_BYTES] = missed.shallow;
    holdings_finish(&holdings);
    return holdings;
}

Link *holdings_path(const Holdings *holdings, uint32_t index, size_t *count, Arena *arena) {
    *count = 0;
    for (uint32_t at = index; at; at = holdings->items[at].parent) ++*count;
    Link *links = arena_new(arena, *count, sizeof *links);
    for (size_t place = *count; index; index = holdings->items[index].parent)
        links[--place] = holdings->items[index].link;
    return links;
}

const char *holdings_owner(const Heap *heap, const Holdings *holdings, uint32_t index) {
    Arena arena = {0};
    size_t count;
    const Link *links = holdings_path(holdings, index, &count, &arena);
    int place = owner_of_links(heap, links, count);
    const char *owner = place >= 0 ? links[place].name : holdings->items[index].class_name;
    if (place < 0 && count > 0 && links[0].kind == LINK_CLASS_ROOT) owner = links[0].name;
    arena_destroy(&arena);
    return owner;
}
