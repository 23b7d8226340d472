#include "analyzer/diagnose/holders.h"

#include "analyzer/ownership/holder_search.h"

#include <string.h>

// Every new index pays for this search, so it is kept short.
enum {
    LEAST_PERCENT = 5,
    MOST_SEARCHED = 8, // suspects
    STEPS_ABOVE = 2,
    MEMBERS_SAMPLED = 64,
    MOST_CHAINS = 24,
    MOST_SCANS = 8,
    MOST_STEPS = 500000,
};

// An object whose holders keep its suspect alive.
typedef struct {
    Suspect *suspect;
    ObjectIndex object;
    double shared; // for a member, the share of those that something else holds too; otherwise 0
} Target;

typedef ARRAY(Target) Targets;

// If its holder dominates it, every chain to it comes through that holder.
static bool has_other_ways_in(const Heap *heap, ObjectIndex object) {
    return heap_above(heap, COLUMN_HOLDER, object) != heap_above(heap, COLUMN_DOMINATOR, object);
}

// One member stands for all those that something else holds too.
static void add_shared_member(Query *query, Suspect *suspect, Targets *targets) {
    Entries sample = collection_sample(query, suspect->object, MEMBERS_SAMPLED);
    size_t shared = 0;
    ObjectIndex member = NO_OBJECT;
    for (const Entry *entry = sample.items; entry < sample.items + sample.count; entry++) {
        if (entry->value == NO_OBJECT ||
            heap_above(query->heap, COLUMN_HOLDER, entry->value) != entry->node ||
            !has_other_ways_in(query->heap, entry->value))
            continue;
        if (shared++ <= sample.count / 2) member = entry->value;
    }
    if (shared > sample.count / 2)
        ARRAY_PUSH(targets, (Target){suspect, member, (double)shared / (double)sample.count});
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

static void add_targets(Query *query, const Findings *findings, Suspect *suspect, Targets *targets,
                        Arena *arena) {
    const Heap *heap = query->heap;
    ObjectIndex loader = find_loader(heap, findings, suspect);
    if (loader != NO_OBJECT) {
        ARRAY_PUSH(targets, (Target){suspect, loader, 0});
        return;
    }
    Chain chain = chain_find(query, suspect->object, COLUMN_HOLDER, false, arena);
    // The application's object that has the collection is as good a handle on it.
    for (size_t step = chain.count, above = 0; step-- > 1 && above <= STEPS_ABOVE; above++) {
        ObjectIndex object = chain.steps[step].object;
        if (above > 0 && (heap_is_class(heap, object) ||
                          heap_origin(heap, heap_class(heap, object)->name) != ORIGIN_APPLICATION))
            break;
        if (has_other_ways_in(heap, object)) ARRAY_PUSH(targets, (Target){suspect, object, 0});
    }
    if (suspect_seen(suspect, SEEN_LINKED) == 0) add_shared_member(query, suspect, targets);
}

// The index keeps a holder as one reference, so the owner is that of the chain to it. NULL if there is none,
// or if only a local holds it.
static const char *lasting_owner(Query *query, OtherHolder holder, Arena *arena) {
    Chain chain = chain_by_reference(query, holder.source, holder.target, false, arena);
    return chain.owner < 0 || chain.steps[1].link.kind == LINK_LOCAL ? NULL
                                                                     : chain.steps[chain.owner].link.name;
}

static bool passes_through(const Chain *chain, ObjectIndex object) {
    for (size_t i = 0; i + 1 < chain->count; i++)
        if (chain->steps[i].object == object) return true;
    return false;
}

static void consider(Query *query, Findings *findings, const Target *target, const Holder *found,
                     Arena *arena) {
    Suspect *suspect = target->suspect;
    if (found->source == NO_OBJECT || suspect->other_holder_count == MOST_OTHER_HOLDERS ||
        passes_through(&found->chain, suspect->object))
        return;
    // Members that refer to each other go together.
    if (target->shared > 0) {
        Chain own = chain_by_reference(query, found->source, found->target, false, arena);
        if (passes_through(&own, suspect->object)) return;
    }
    OtherHolder holder = {found->source, found->target};
    const char *owner = lasting_owner(query, holder, arena);
    if (!owner || strcmp(owner, suspect->owner) == 0) return;
    if (target->shared > 0 && suspect_seen(suspect, SEEN_SHARED) == 0)
        observe(&suspect->seen, SEEN_SHARED, target->shared, arena_text(&findings->arena, owner));
    for (unsigned i = 0; i < suspect->other_holder_count; i++)
        if (strcmp(owner, lasting_owner(query, suspect->other_holders[i], arena)) == 0) return;
    suspect->other_holders[suspect->other_holder_count++] = holder;
}

static bool matters(const Heap *heap, const Suspect *suspect) {
    if (suspect_seen(suspect, SEEN_THREAD_GROUP) > 0 || suspect_is_in_a_call(suspect)) return false;
    return suspect_seen(suspect, SEEN_NEVER_KEPT) > 0 || suspect_seen(suspect, SEEN_LOADERS) > 0 ||
           suspect->area == AREA_DIRECT ||
           suspect->bytes * 100 >= summary_bytes(&heap->summary) * LEAST_PERCENT;
}

void holders_find(Query *query, Findings *findings) {
    Arena arena = {0};
    Targets targets = {0};
    for (size_t i = 0, searched = 0; i < findings->suspects.count && searched < MOST_SEARCHED; i++) {
        if (!matters(query->heap, &findings->suspects.items[i])) continue;
        add_targets(query, findings, &findings->suspects.items[i], &targets, &arena);
        searched++;
    }
    Cuts cuts = {.query = query};
    HolderSearch *search = holder_search_create(
        &cuts,
        (HolderOptions){.most_holders = MOST_CHAINS, .most_scans = MOST_SCANS, .most_steps = MOST_STEPS});
    for (size_t i = 0; i < targets.count; i++) holder_search_expect(search, targets.items[i].object);
    for (size_t i = 0; i < targets.count; i++) {
        Holders holders = holder_search_find(search, &targets.items[i].object, 1, &arena);
        for (size_t k = 0; k < holders.count; k++)
            consider(query, findings, &targets.items[i], &holders.items[k], &arena);
    }
    holder_search_destroy(search);
    cuts_destroy(&cuts);
    free(targets.items);
    arena_destroy(&arena);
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
