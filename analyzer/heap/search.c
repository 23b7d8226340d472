#include "analyzer/heap/search.h"

#include "analyzer/heap/names.h"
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

void search_visit_instances(Query *query, const bool *is_chosen, uint64_t most, ObjectVisitor *visit,
                            void *context) {
    const Heap *heap = query->heap;
    const Column *column = &heap->columns[COLUMN_CLASS];
    uint64_t lowest = UINT64_MAX, highest = 0, expected = 0, classes[CHUNK_VALUES];
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        if (!is_chosen[i] || heap->classes.items[i].totals.instances == 0) continue;
        expected += heap->classes.items[i].totals.instances;
        lowest = MIN(lowest, i);
        highest = i;
    }
    most = MIN(most, expected);
    uint64_t found = 0;
    query_begin_step(query, "Finding instances", column->chunk_count);
    for (uint64_t chunk = 0; chunk < column->chunk_count && found < most && query_advance(query, 1);
         chunk++) {
        size_t count =
            column_may_hold(column, chunk, lowest, highest) ? column_read(column, chunk, classes) : 0;
        for (size_t i = 0; i < count && found < most; i++) {
            ObjectIndex object = (ObjectIndex)(chunk * CHUNK_VALUES + i);
            if (classes[i] > highest || !is_chosen[classes[i]] ||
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

typedef struct {
    uint64_t retained;
    HprofId address;
    ObjectIndex object;
} Candidate;

// Candidates are cut back to the best whenever there are twice as many as are wanted.
typedef struct {
    ARRAY(Candidate) candidates;
    uint64_t least_retained;
    bool is_full;
} Ranking;

static int compare_candidates(const void *left_item, const void *right_item) {
    const Candidate *left = left_item, *right = right_item;
    return left->retained != right->retained ? COMPARE(right->retained, left->retained)
                                             : COMPARE(left->address, right->address);
}

static void cut_back(Ranking *ranking, uint64_t most) {
    ARRAY_SORT(&ranking->candidates, compare_candidates);
    if (ranking->candidates.count < most) return;
    ranking->candidates.count = most;
    ranking->least_retained = ranking->candidates.items[most - 1].retained;
    ranking->is_full = true;
}

typedef struct {
    const Heap *heap;
    uint64_t most;
    Map places; // dominator -> its place in the request
    uint64_t lowest, highest;
    Ranking *rankings;
    Dominated *results;
} DominatedScan;

static void scan_dominated(DominatedScan *scan, uint64_t chunk) {
    const Heap *heap = scan->heap;
    uint64_t above[CHUNK_VALUES], retained[CHUNK_VALUES], addresses[CHUNK_VALUES],
        first = chunk * CHUNK_VALUES;
    size_t count = column_read(&heap->columns[COLUMN_DOMINATOR], chunk, above);
    bool has_retained = false, has_addresses = false;
    for (size_t i = 0; i < count; i++) {
        uint64_t dominator = above[i] == first + i ? NO_OBJECT : above[i];
        uint64_t place = dominator < scan->lowest || dominator > scan->highest
                             ? MAP_MISSING
                             : map_get(&scan->places, dominator);
        if (place == MAP_MISSING ||
            (dominator == NO_OBJECT && heap_reachability(heap, (ObjectIndex)(first + i)) == REACH_NONE))
            continue;
        Ranking *ranking = &scan->rankings[place];
        scan->results[place].count++;
        if (heap->columns[COLUMN_RETAINED].entries[chunk].highest < ranking->least_retained) continue;
        if (!has_retained) has_retained = column_read(&heap->columns[COLUMN_RETAINED], chunk, retained);
        if (retained[i] < ranking->least_retained) continue;
        if (!has_addresses) has_addresses = column_read(&heap->columns[COLUMN_ADDRESS], chunk, addresses);
        Candidate candidate = {retained[i], addresses[i], (ObjectIndex)(first + i)};
        if (ranking->is_full &&
            compare_candidates(&candidate, &ranking->candidates.items[scan->most - 1]) > 0)
            continue;
        ARRAY_PUSH(&ranking->candidates, candidate);
        if (ranking->candidates.count / 2 >= scan->most) cut_back(ranking, scan->most);
    }
}

Dominated *search_dominated(Query *query, const ObjectIndex *dominators, size_t count, uint64_t most,
                            Arena *arena) {
    DominatedScan scan = {.heap = query->heap,
                          .most = most,
                          .lowest = UINT64_MAX,
                          .rankings = arena_new(arena, count, sizeof(Ranking)),
                          .results = arena_new(arena, count, sizeof(Dominated))};
    for (size_t i = 0; i < count; i++) {
        map_put(&scan.places, dominators[i], i);
        scan.lowest = MIN(scan.lowest, dominators[i]);
        scan.highest = MAX(scan.highest, dominators[i]);
    }
    const Column *column = &query->heap->columns[COLUMN_DOMINATOR];
    query_begin_step(query, "Reading the dominator tree", column->chunk_count);
    for (uint64_t chunk = 0; chunk < column->chunk_count && query_advance(query, 1); chunk++) {
        // An object at the top names itself.
        bool may_have_top = scan.highest == NO_OBJECT && column_may_hold(column, chunk, chunk * CHUNK_VALUES,
                                                                         (chunk + 1) * CHUNK_VALUES - 1);
        if (may_have_top || column_may_hold(column, chunk, scan.lowest, scan.highest))
            scan_dominated(&scan, chunk);
    }
    for (size_t i = 0; i < count; i++) {
        Ranking *ranking = &scan.rankings[i];
        cut_back(ranking, most);
        for (size_t k = 0; k < ranking->candidates.count; k++)
            ARRAY_PUSH(&scan.results[i].largest, ranking->candidates.items[k].object);
        free(ranking->candidates.items);
    }
    map_destroy(&scan.places);
    return scan.results;
}

Incoming search_incoming(Query *query, ObjectIndex target, uint64_t most) {
    const Column *column = &query->heap->columns[COLUMN_TARGET];
    Incoming incoming = {0};
    uint64_t targets[CHUNK_VALUES];
    query_begin_step(query, "Finding references", column->chunk_count);
    for (uint64_t chunk = 0; chunk < column->chunk_count && query_advance(query, 1); chunk++) {
        size_t count =
            column_may_hold(column, chunk, target, target) ? column_read(column, chunk, targets) : 0;
        for (size_t i = 0; i < count; i++)
            if (targets[i] == target && incoming.count++ < most)
                ARRAY_PUSH(&incoming.first, chunk * CHUNK_VALUES + i);
    }
    return incoming;
}
