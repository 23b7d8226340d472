#include "analyzer/diagnose/holders.h"

#include "analyzer/heap/search.h"
#include "analyzer/ownership/chain.h"
#include "base/bits.h"
#include "base/pages.h"

#include <string.h>

enum {
    LEAST_PERCENT = 5,
    MOST_SEARCHED = 8, // suspects
    STEPS_ABOVE = 2,
    MEMBERS_SAMPLED = 64,
    MOST_TARGETS = 100000,
    MOST_REFERENCES = 20000, // that are examined for one suspect
    MOST_CHAINS = 200,
    MOST_CLIMB = 64,
    LOADER_ROUNDS = 3,
};

typedef struct {
    Suspect *suspect;
    ObjectIndex member; // one that stands for those which something else holds too
    double shared;
    ObjectIndex loader;
    unsigned references, chains;
} Searched;

typedef struct {
    Query *query;
    Arena arena;
    ARRAY(Searched) searched;
    // The objects whose holders are wanted. Whatever holds one of them keeps its suspect alive.
    Map suspect_of;
    uint64_t *is_target; // in this round
    uint64_t lowest, highest;
    ARRAY(OtherHolder) next_round; // a target, and one of its suspect's
} Search;

// If its holder dominates it, every chain to it comes through that holder.
static bool has_other_ways_in(const Heap *heap, ObjectIndex object) {
    return heap_above(heap, COLUMN_HOLDER, object) != heap_above(heap, COLUMN_DOMINATOR, object);
}

static void add_target(Search *search, size_t place, ObjectIndex object) {
    if (map_has(&search->suspect_of, object)) return;
    map_put(&search->suspect_of, object, place);
    if (!has_other_ways_in(search->query->heap, object) && search->searched.items[place].loader == NO_OBJECT)
        return;
    bits_add(search->is_target, object);
    search->lowest = MIN(search->lowest, object);
    search->highest = MAX(search->highest, object);
}

// A loader lives as long as any of its classes, and a class as long as any of its instances.
static void add_loader_targets(Search *search, size_t place, ObjectIndex loader) {
    const Heap *heap = search->query->heap;
    bool *is_its = arena_new(&search->arena, heap->classes.count, sizeof *is_its);
    add_target(search, place, loader);
    for (ClassIndex i = 0; i < heap->classes.count; i++)
        if ((is_its[i] = heap->classes.items[i].loader == loader)) add_target(search, place, i);
    Objects instances = search_instances(search->query, is_its, MOST_TARGETS);
    for (size_t i = 0; i < instances.count; i++) add_target(search, place, instances.items[i]);
    free(instances.items);
}

static void choose_shared_member(Query *query, Searched *searched) {
    Entries sample = collection_sample(query, searched->suspect->object, MEMBERS_SAMPLED);
    size_t shared = 0;
    ObjectIndex member = NO_OBJECT;
    for (const Entry *entry = sample.items; entry < sample.items + sample.count; entry++) {
        if (entry->value == NO_OBJECT ||
            heap_above(query->heap, COLUMN_HOLDER, entry->value) != entry->node ||
            !has_other_ways_in(query->heap, entry->value))
            continue;
        if (shared++ <= sample.count / 2) member = entry->value;
    }
    if (shared > sample.count / 2) {
        searched->member = member;
        searched->shared = (double)shared / (double)sample.count;
    }
    free(sample.items);
}

// The first of the loaders that the suspect stands for.
static ObjectIndex find_loader(const Heap *heap, const Findings *findings, const Suspect *suspect) {
    if (heap_is(heap, suspect->object, CLASSES_LOADER)) return suspect->object;
    const char *name = suspect_subject(suspect, SEEN_LOADERS);
    for (uint32_t i = suspect->holding; *name && i < findings->holdings.count; i++)
        if (strcmp(findings->holdings.items[i].class_name, name) == 0 &&
            findings_is_under(findings, i, suspect->holding))
            return findings->holdings.items[i].example;
    return NO_OBJECT;
}

static void add_suspect(Search *search, const Findings *findings, Suspect *suspect) {
    Query *query = search->query;
    const Heap *heap = query->heap;
    size_t place = search->searched.count;
    ARRAY_PUSH(
        &search->searched,
        (Searched){.suspect = suspect, .member = NO_OBJECT, .loader = find_loader(heap, findings, suspect)});
    Searched *searched = &search->searched.items[place];
    if (searched->loader != NO_OBJECT) {
        add_loader_targets(search, place, searched->loader);
        return;
    }
    add_target(search, place, suspect->object);
    Chain chain = chain_find(query, suspect->object, COLUMN_HOLDER, false, &search->arena);
    // The application's object that has the collection is as good a handle on it.
    for (size_t step = chain.count, above = 0; step-- > 1 && above <= STEPS_ABOVE; above++) {
        ObjectIndex object = chain.steps[step].object;
        if (above > 0 && (heap_is_class(heap, object) ||
                          heap_origin(heap, heap_class(heap, object)->name) != ORIGIN_APPLICATION))
            break;
        add_target(search, place, object);
    }
    if (suspect_seen(suspect, SEEN_LINKED) == 0) choose_shared_member(query, searched);
    if (searched->member != NO_OBJECT) add_target(search, place, searched->member);
}

// Whether the source is itself alive only by way of the suspect, as far as its own chain shows.
static bool is_held_through(const Search *search, size_t place, ObjectIndex source) {
    for (unsigned steps = 0; source != NO_OBJECT && steps < MOST_CLIMB; steps++) {
        if (map_get(&search->suspect_of, source) == place) return true;
        source = heap_above(search->query->heap, COLUMN_HOLDER, source);
    }
    return source != NO_OBJECT;
}

static const char *owner_of(Search *search, OtherHolder holder, bool *is_passing) {
    Chain chain = chain_by_reference(search->query, holder.source, holder.target, false, &search->arena);
    *is_passing = chain.count > 1 && chain.steps[1].link.kind == LINK_LOCAL;
    return chain.owner >= 0 ? chain.steps[chain.owner].link.name : NULL;
}

static void consider(Search *search, Findings *findings, uint64_t edge, ObjectIndex target) {
    const Heap *heap = search->query->heap;
    size_t place = map_get(&search->suspect_of, target);
    Searched *searched = &search->searched.items[place];
    Suspect *suspect = searched->suspect;
    if (searched->references++ >= MOST_REFERENCES || searched->chains >= MOST_CHAINS ||
        suspect->other_holder_count == MOST_OTHER_HOLDERS || heap_slot(heap, edge) <= REACH_PHANTOM)
        return;
    OtherHolder holder = {heap_edge_source(heap, edge), target};
    // A loader's classes each have a chain of their own. Any other target lies on the suspect's.
    bool is_own_chain =
        searched->loader == NO_OBJECT && holder.source == heap_above(heap, COLUMN_HOLDER, target);
    if (is_own_chain || heap_reachability(heap, holder.source) != REACH_STRONG) return;
    if (is_held_through(search, place, holder.source)) {
        if (searched->loader != NO_OBJECT) ARRAY_PUSH(&search->next_round, holder);
        return;
    }
    searched->chains++;
    bool is_passing;
    const char *owner = owner_of(search, holder, &is_passing);
    if (!owner || strcmp(owner, suspect->owner) == 0 || is_passing) return;
    if (target == searched->member && suspect_seen(suspect, SEEN_SHARED) == 0)
        observe(&suspect->seen, SEEN_SHARED, searched->shared, arena_text(&findings->arena, owner));
    for (unsigned i = 0; i < suspect->other_holder_count; i++)
        if (strcmp(owner, owner_of(search, suspect->other_holders[i], &is_passing)) == 0) return;
    suspect->other_holders[suspect->other_holder_count++] = holder;
}

static void scan_references(Search *search, Findings *findings) {
    const Column *column = &search->query->heap->columns[COLUMN_TARGET];
    uint64_t targets[CHUNK_VALUES];
    query_begin_step(search->query, "Finding other holders", column->chunk_count);
    for (uint64_t chunk = 0; chunk < column->chunk_count && query_advance(search->query, 1); chunk++) {
        size_t count = column_may_hold(column, chunk, search->lowest, search->highest)
                           ? column_read(column, chunk, targets)
                           : 0;
        for (size_t i = 0; i < count; i++)
            if (targets[i] - search->lowest <= search->highest - search->lowest &&
                bits_has(search->is_target, targets[i]))
                consider(search, findings, chunk * CHUNK_VALUES + i, (ObjectIndex)targets[i]);
    }
}

static bool matters(const Heap *heap, const Suspect *suspect) {
    if (suspect_seen(suspect, SEEN_THREAD_GROUP) > 0 || suspect_is_in_a_call(suspect)) return false;
    return suspect_seen(suspect, SEEN_NEVER_KEPT) > 0 || suspect_seen(suspect, SEEN_LOADERS) > 0 ||
           suspect->area == AREA_DIRECT ||
           suspect->bytes * 100 >= summary_bytes(&heap->summary) * LEAST_PERCENT;
}

void holders_find(Query *query, Findings *findings) {
    const Heap *heap = query->heap;
    Search search = {.query = query, .lowest = UINT64_MAX};
    search.is_target = pages_new(bits_words(heap->object_count), sizeof(uint64_t));
    for (size_t i = 0; i < findings->suspects.count && search.searched.count < MOST_SEARCHED; i++)
        if (matters(heap, &findings->suspects.items[i]))
            add_suspect(&search, findings, &findings->suspects.items[i]);
    // A second pin may lead to an object that the loader's own statics reach sooner, and from there to it.
    for (unsigned round = 0; round < LOADER_ROUNDS && search.lowest <= search.highest; round++) {
        scan_references(&search, findings);
        pages_free(search.is_target);
        search.is_target = pages_new(bits_words(heap->object_count), sizeof(uint64_t));
        search.lowest = UINT64_MAX;
        search.highest = 0;
        for (size_t i = 0; i < search.next_round.count; i++) {
            OtherHolder inner = search.next_round.items[i];
            size_t place = map_get(&search.suspect_of, inner.target);
            search.searched.items[place].references = 0;
            add_target(&search, place, inner.source);
        }
        search.next_round.count = 0;
    }
    pages_free(search.is_target);
    map_destroy(&search.suspect_of);
    free(search.searched.items);
    free(search.next_round.items);
    arena_destroy(&search.arena);
}

void holders_save(const Suspect *suspect, uint32_t number, Store *store) {
    sqlite3_stmt *insert = store_prepare(store, "INSERT INTO facts VALUES (?, 'holder', ?, ?)");
    for (unsigned i = 0; i < suspect->other_holder_count; i++)
        store_run(store, insert, "uuu", number, suspect->other_holders[i].source,
                  suspect->other_holders[i].target);
    sqlite3_finalize(insert);
}

void holders_load(Suspect *suspect, uint32_t number, const Heap *heap) {
    sqlite3_stmt *row = store_select(
        heap->store, "SELECT value, subject FROM facts WHERE suspect = ? AND name = 'holder' ORDER BY rowid");
    if (row) sqlite3_bind_int64(row, 1, number);
    while (store_next(heap->store, row)) {
        if (suspect->other_holder_count < MOST_OTHER_HOLDERS && store_number(row, 0) < heap->object_count &&
            store_number(row, 1) < heap->object_count)
            suspect->other_holders[suspect->other_holder_count++] =
                (OtherHolder){(ObjectIndex)store_number(row, 0), (ObjectIndex)store_number(row, 1)};
        else
            store_damaged(heap->store, "its holders are wrong");
    }
}
