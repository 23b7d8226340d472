#include "analyzer/heap/search.h"

#include "analyzer/heap/inverse.h"
#include "analyzer/heap/names.h"
#include "analyzer/heap/ranking.h"
#include "base/nearest.h"

bool *search_classes(const Heap *heap, const char *pattern, Arena *arena, Error *error) {
    bool *is_chosen = arena_new(arena, heap->classes.count, sizeof *is_chosen), has_any = false;
    for (ClassIndex i = 0; i < heap->classes.count; i++)
        has_any |= is_chosen[i] = name_matches(pattern, heap->classes.items[i].name);
    if (has_any) return is_chosen;
    Nearest nearest = {.word = pattern};
    for (ClassIndex i = 0; i < heap->classes.count; i++) nearest_offer(&nearest, heap->classes.items[i].name);
    if (nearest.name)
        error_input(error, "no class matches '%s'; did you mean '%s'?", pattern, nearest.name);
    else
        error_input(error, "no class matches '%s'; in a pattern, * matches anything", pattern);
    return NULL;
}

void search_add_subclasses(const Heap *heap, bool *is_chosen) {
    for (ClassIndex i = 0; i < heap->classes.count; i++)
        for (ClassIndex at = i; at != NO_CLASS && !is_chosen[i]; at = heap->classes.items[at].super)
            is_chosen[i] = is_chosen[at];
}

bool *search_subclasses(const Heap *heap, ClassSet set, Arena *arena) {
    bool *is_chosen = arena_new(arena, heap->classes.count, sizeof *is_chosen);
    for (ClassIndex i = 0; i < heap->classes.count; i++) is_chosen[i] = binding_is(&heap->binding, i, set);
    return is_chosen;
}

// Of the chosen classes that have instances.
typedef struct {
    uint64_t lowest, highest, instances;
} ClassRange;

static ClassRange range_of(const Heap *heap, const bool *is_chosen) {
    ClassRange range = {.lowest = UINT64_MAX};
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        if (!is_chosen[i] || heap->classes.items[i].totals.instances == 0) continue;
        range.instances += heap->classes.items[i].totals.instances;
        range.lowest = MIN(range.lowest, i);
        range.highest = i;
    }
    return range;
}

void search_visit_instances(Query *query, const bool *is_chosen, uint64_t most, ObjectVisitor *visit,
                            void *context) {
    const Heap *heap = query->heap;
    const Column *column = &heap->columns[COLUMN_CLASS];
    ClassRange range = range_of(heap, is_chosen);
    most = MIN(most, range.instances);
    uint64_t found = 0, classes[CHUNK_VALUES];
    query_begin_step(query, "Finding instances", column->chunk_count);
    for (uint64_t chunk = 0; chunk < column->chunk_count && found < most && query_advance(query, 1);
         chunk++) {
        size_t count = column_may_hold(column, chunk, range.lowest, range.highest)
                           ? column_read(column, chunk, classes)
                           : 0;
        for (size_t i = 0; i < count && found < most; i++) {
            ObjectIndex object = (ObjectIndex)(chunk * CHUNK_VALUES + i);
            if (classes[i] > range.highest || !is_chosen[classes[i]] ||
                heap_reachability(heap, object) == REACH_NONE)
                continue;
            found++;
            visit(context, object);
        }
    }
}

static void keep_object(void *objects, ObjectIndex object) {
    ARRAY_PUSH((Objects *)objects, object);
}

Objects search_instances(Query *query, const bool *is_chosen, uint64_t most) {
    Objects found = {0};
    search_visit_instances(query, is_chosen, most, keep_object, &found);
    return found;
}

Objects search_largest_instances(Query *query, const bool *is_chosen, uint64_t most) {
    const Heap *heap = query->heap;
    const Column *column = &heap->columns[COLUMN_CLASS];
    Ranking ranking = {.heap = heap, .most = most};
    ClassRange range = range_of(heap, is_chosen);
    uint64_t classes[CHUNK_VALUES], retained[CHUNK_VALUES];
    query_begin_step(query, "Finding instances", column->chunk_count);
    for (uint64_t chunk = 0; chunk < column->chunk_count && query_advance(query, 1); chunk++) {
        if (!column_may_hold(column, chunk, range.lowest, range.highest) ||
            !ranking_wants_chunk(&ranking, chunk))
            continue;
        size_t count = column_read(column, chunk, classes);
        column_read(&heap->columns[COLUMN_RETAINED], chunk, retained);
        uint64_t bar = ranking_bar(&ranking, chunk), span = range.highest - range.lowest;
        for (size_t i = 0; i < count; i++) {
            // Either test alone often holds, so a branch on each would be mispredicted.
            if (!((retained[i] >= bar) & (classes[i] - range.lowest <= span))) continue;
            ObjectIndex object = (ObjectIndex)(chunk * CHUNK_VALUES + i);
            if (is_chosen[classes[i]] && heap_reachability(heap, object) != REACH_NONE)
                ranking_offer(&ranking, object, retained[i]);
        }
    }
    return ranking_finish(&ranking);
}

// Unreachable objects have no dominator either.
static bool is_in_tree(const Heap *heap, ObjectIndex object, uint64_t dominator) {
    return dominator != NO_OBJECT || heap_reachability(heap, object) != REACH_NONE;
}

typedef struct {
    const Heap *heap;
    Map places; // dominator -> its place in the request
    uint64_t lowest, highest;
    Ranking *rankings;
    Dominated *results;
} DominatedScan;

static void scan_chunk(DominatedScan *scan, uint64_t chunk) {
    const Heap *heap = scan->heap;
    uint64_t above[CHUNK_VALUES], retained[CHUNK_VALUES], first = chunk * CHUNK_VALUES;
    size_t count = column_read(&heap->columns[COLUMN_DOMINATOR], chunk, above);
    bool has_retained = false;
    for (size_t i = 0; i < count; i++) {
        uint64_t dominator = above[i] == first + i ? NO_OBJECT : above[i];
        uint64_t place = dominator < scan->lowest || dominator > scan->highest
                             ? MAP_MISSING
                             : map_get(&scan->places, dominator);
        if (place == MAP_MISSING || !is_in_tree(heap, (ObjectIndex)(first + i), dominator)) continue;
        scan->results[place].count++;
        if (!ranking_wants_chunk(&scan->rankings[place], chunk)) continue;
        if (!has_retained) has_retained = column_read(&heap->columns[COLUMN_RETAINED], chunk, retained);
        ranking_offer(&scan->rankings[place], (ObjectIndex)(first + i), retained[i]);
    }
}

static void scan_dominated(Query *query, DominatedScan *scan, const ObjectIndex *dominators, size_t count) {
    for (size_t i = 0; i < count; i++) {
        map_put(&scan->places, dominators[i], i);
        scan->lowest = MIN(scan->lowest, dominators[i]);
        scan->highest = MAX(scan->highest, dominators[i]);
    }
    const Column *column = &query->heap->columns[COLUMN_DOMINATOR];
    query_begin_step(query, "Reading the dominator tree", column->chunk_count);
    for (uint64_t chunk = 0; chunk < column->chunk_count && query_advance(query, 1); chunk++) {
        // An object at the top names itself.
        bool may_have_top = scan->highest == NO_OBJECT && column_may_hold(column, chunk, chunk * CHUNK_VALUES,
                                                                          (chunk + 1) * CHUNK_VALUES - 1);
        if (may_have_top || column_may_hold(column, chunk, scan->lowest, scan->highest))
            scan_chunk(scan, chunk);
    }
    map_destroy(&scan->places);
}

// Returns how many there are.
static uint64_t look_up_dominated(const Inverse *tree, ObjectIndex dominator, Ranking *ranking) {
    const Heap *heap = ranking->heap;
    Numbers objects = inverse_rows(tree, dominator == NO_OBJECT ? heap->object_count : dominator);
    uint64_t count = 0;
    for (const uint32_t *object = objects.items; object < objects.items + objects.count; object++) {
        if (!is_in_tree(heap, *object, dominator)) continue;
        count++;
        if (ranking_wants_chunk(ranking, *object / CHUNK_VALUES))
            ranking_offer(ranking, *object, heap_get(heap, COLUMN_RETAINED, *object));
    }
    return count;
}

Dominated *search_dominated(Query *query, const ObjectIndex *dominators, size_t count, uint64_t most,
                            Arena *arena) {
    DominatedScan scan = {.heap = query->heap,
                          .lowest = UINT64_MAX,
                          .rankings = arena_new(arena, count, sizeof(Ranking)),
                          .results = arena_new(arena, count, sizeof(Dominated))};
    for (size_t i = 0; i < count; i++) scan.rankings[i] = (Ranking){.heap = query->heap, .most = most};
    const Inverse *tree = inverse_kept(query->heap, COLUMN_DOMINATOR);
    if (!tree) scan_dominated(query, &scan, dominators, count);
    for (size_t i = 0; i < count; i++) {
        if (tree) scan.results[i].count = look_up_dominated(tree, dominators[i], &scan.rankings[i]);
        scan.results[i].largest = ranking_finish(&scan.rankings[i]);
    }
    return scan.results;
}

Incoming search_incoming(Query *query, ObjectIndex target, uint64_t most) {
    return search_incoming_after(query, target, 0, most);
}

Incoming search_incoming_after(Query *query, ObjectIndex target, uint64_t skip, uint64_t most) {
    Incoming incoming = {0};
    const Inverse *references = inverse_kept(query->heap, COLUMN_TARGET);
    if (references) {
        Numbers edges = inverse_rows(references, target);
        incoming.count = edges.count;
        for (uint64_t i = skip; i < edges.count && i - skip < most; i++)
            ARRAY_PUSH(&incoming.first, edges.items[i]);
        return incoming;
    }
    const Column *column = &query->heap->columns[COLUMN_TARGET];
    uint64_t targets[CHUNK_VALUES];
    query_begin_step(query, "Finding references", column->chunk_count);
    for (uint64_t chunk = 0; chunk < column->chunk_count && query_advance(query, 1); chunk++) {
        size_t count =
            column_may_hold(column, chunk, target, target) ? column_read(column, chunk, targets) : 0;
        for (size_t i = 0; i < count; i++)
            if (targets[i] == target && incoming.count++ >= skip && incoming.first.count < most)
                ARRAY_PUSH(&incoming.first, chunk * CHUNK_VALUES + i);
    }
    return incoming;
}

// Of several, the first that is no weak reference wins.
static void offer_edge(const Heap *heap, uint64_t *best, uint64_t edge) {
    if (*best == NO_EDGE || slot_is_referent(heap_slot(heap, *best))) *best = edge;
}

static uint64_t look_up_edge(const Heap *heap, Numbers incoming, Edges own) {
    uint64_t low = 0, best = NO_EDGE;
    for (uint64_t high = incoming.count; low < high;) {
        uint64_t middle = (low + high) / 2;
        if (incoming.items[middle] < own.first)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < incoming.count && incoming.items[low] < own.end; low++)
        offer_edge(heap, &best, incoming.items[low]);
    return best;
}

uint64_t *search_edges_to(Query *query, ObjectIndex source, const ObjectIndex *targets, size_t count,
                          Arena *arena) {
    const Heap *heap = query->heap;
    const Inverse *references = inverse_kept(heap, COLUMN_TARGET);
    uint64_t *found = arena_new(arena, count, sizeof *found);
    Edges own = heap_edges(heap, source);
    Map places = {0};
    for (size_t i = 0; i < count; i++) {
        found[i] = references ? look_up_edge(heap, inverse_rows(references, targets[i]), own) : NO_EDGE;
        if (!references) map_put(&places, targets[i], i);
    }
    for (uint64_t edge = own.first; places.count > 0 && edge < own.end; edge++) {
        uint64_t place = map_get(&places, heap_target(heap, edge));
        if (place != MAP_MISSING) offer_edge(heap, &found[place], edge);
    }
    map_destroy(&places);
    return found;
}
