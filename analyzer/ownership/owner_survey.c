#include "analyzer/ownership/owner_survey.h"

#include "analyzer/heap/search.h"
#include "analyzer/heap/threads.h"
#include "base/bits.h"
#include "base/pages.h"
#include "base/turns.h"
#include "base/workers.h"

#include <string.h>

enum { CHUNKS_PER_TASK = 8, TASK_EDGES = CHUNKS_PER_TASK * CHUNK_VALUES, LOOKAHEAD = 16 };

// A field's cross references are looked at when there are so many, to drop it early if it is many to one.
enum { TRIAL_REFERENCES = 16384 };

typedef struct {
    uint32_t owner;
    Reference reference;
} CrossReference;

typedef struct {
    Place source, target;
} Share;

// What a worker has seen of one field.
typedef struct {
    uint64_t charged; // references to what is charged to their own object
    ObjectIndex last_target;
    uint32_t repeats; // of that target, in a row
} FieldNotes;

// What one task has found. It is handed in when the task's turn has come.
typedef struct {
    FieldNotes *fields; // by owner; these last from task to task
    size_t reference_count, share_count, local_share_count, crossing_count;
    CrossReference crossing[TASK_EDGES];
    uint32_t owners[TASK_EDGES];
    Reference references[TASK_EDGES];
    Share shares[TASK_EDGES], local_shares[TASK_EDGES];
} TaskResult;

typedef struct {
    Query *query;
    const OwnerList *list;
    const bool *is_wanted;
    OwnerSurvey survey;
    // A bit for each object: collections, arrays and strings; and those or what is charged to a local.
    uint64_t *data, *held_by_all;
    TaskResult *results; // by worker
    Turns turns;
    Share *shares;
    uint64_t share_count;
    uint64_t kind_ends[SHARE_KIND_COUNT]; // the shares are gathered kind by kind
    LONG_ARRAY(Share) local_shares;
    CrossJudge judge;
    References *crossing; // by owner
    Reference *all_crossing;
    _Atomic bool *is_many_to_one; // by owner
} Pass;

typedef struct {
    ObjectIndex object;
    ClassIndex klass;
    Place place;
    bool is_array, is_container;
} Source;

static void add_room(References *references, const bool *is_wanted, SlotOwners slots, uint64_t room) {
    for (const uint32_t *owner = slots.owners; owner < slots.owners + slots.count; owner++)
        if (*owner != NO_OWNER && (!is_wanted || is_wanted[*owner])) references[*owner].room += room;
}

// A field has at most a reference for each instance, so all owners can share one array that never moves.
// `is_wanted` is NULL for all owners.
static References *make_room(const Pass *pass, const bool *is_wanted, Reference **all) {
    const Heap *heap = pass->query->heap;
    const OwnerList *list = pass->list;
    const Class *classes = heap->classes.items;
    References *references = memory_new(list->links.count, sizeof *references);
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        add_room(references, is_wanted, list->classes[i].statics, 1);
        uint64_t instances = MIN(classes[i].totals.instances, heap->object_count);
        for (ClassIndex at = i; at != NO_CLASS && instances > 0; at = classes[at].super)
            add_room(references, is_wanted, list->classes[at].fields, instances);
    }
    add_room(references, is_wanted,
             (SlotOwners){list->of_locals, (uint32_t)threads_stacks(heap)->locals.count}, 1);
    uint64_t total = 0;
    for (size_t i = 0; i < list->links.count; i++) total += references[i].room;
    Reference *next = *all = pages_new(total, sizeof *next);
    for (size_t i = 0; i < list->links.count; next += references[i++].room) references[i].items = next;
    return references;
}

static void add_reference(Pass *pass, References *references, Reference reference) {
    if (references->count < references->room)
        references->items[references->count++] = reference;
    else
        store_damaged(pass->query->heap->store, "its classes have too few instances");
}

static bool is_many_to_one(const Pass *pass, uint32_t owner) {
    return atomic_load_explicit(&pass->is_many_to_one[owner], memory_order_relaxed);
}

static void add_crossing(Pass *pass, CrossReference found) {
    References *references = &pass->crossing[found.owner];
    if (is_many_to_one(pass, found.owner)) return;
    add_reference(pass, references, found.reference);
    if (references->count == TRIAL_REFERENCES && cross_judge_is_many_to_one(&pass->judge, references))
        atomic_store_explicit(&pass->is_many_to_one[found.owner], true, memory_order_relaxed);
}

static void find_held_by_all(void *context, size_t chunk, unsigned worker) {
    (void)worker;
    const Pass *pass = context;
    const Heap *heap = pass->query->heap;
    if (query_is_cancelled(pass->query)) return;
    uint64_t classes[CHUNK_VALUES], labels[CHUNK_VALUES], holders[CHUNK_VALUES];
    size_t count = column_read(&heap->columns[COLUMN_CLASS], chunk, classes);
    column_read(&heap->columns[COLUMN_HOLDER_LABEL], chunk, labels);
    bool has_locals = column_may_hold(&heap->columns[COLUMN_HOLDER_LABEL], chunk, SLOT_LOCAL, SLOT_LOCAL);
    if (has_locals) column_read(&heap->columns[COLUMN_HOLDER], chunk, holders);
    for (size_t i = 0, object = chunk * CHUNK_VALUES; i < count; i++, object++) {
        bool is_data = classes[i] < heap->classes.count && pass->list->classes[classes[i]].is_data;
        if (is_data) bits_add(pass->data, object);
        if (is_data || (has_locals && labels[i] == SLOT_LOCAL && holders[i] != object))
            bits_add(pass->held_by_all, object);
    }
}

// A million orders that point to one service say no more than two do.
static void note_crossing(TaskResult *result, uint32_t owner, Reference reference) {
    FieldNotes *notes = &result->fields[owner];
    if (notes->last_target != reference.target) notes->repeats = 0;
    notes->last_target = reference.target;
    if (notes->repeats == 2) return;
    notes->repeats++;
    result->crossing[result->crossing_count++] = (CrossReference){owner, reference};
}

static inline void visit_edge(const Pass *pass, const Source *source, Slot slot, ObjectIndex target,
                              TaskResult *result) {
    uint32_t owner = source->is_array ? NO_OWNER
                                      : owner_list_of_slot(pass->list, pass->query->heap, source->object,
                                                           source->klass, slot);
    if (owner != NO_OWNER && pass->is_wanted[owner]) {
        result->owners[result->reference_count] = owner;
        result->references[result->reference_count++] = (Reference){source->object, target};
    }
    if (heap_is_class(pass->query->heap, target)) return;
    bool is_judged = owner != NO_OWNER && !is_many_to_one(pass, owner) && !bits_has(pass->data, target);
    if (!is_judged && !source->is_container && !bits_has(pass->held_by_all, target)) return;
    const HolderTree *tree = &pass->survey.tree;
    Place place = tree->places[target];
    if (holder_tree_is_under(tree, place, source->place)) {
        if (is_judged) result->fields[owner].charged++;
        return;
    }
    bool is_member = source->is_array ||
                     (source->is_container &&
                      collection_role(pass->query->heap, source->object, true, slot, target) != ROLE_PLAIN);
    bool is_data = is_member || bits_has(pass->data, target);
    if (is_member ||
        (bits_has(pass->held_by_all, target) && !holder_tree_is_under(tree, source->place, place)))
        *(is_data ? &result->shares[result->share_count++]
                  : &result->local_shares[result->local_share_count++]) = (Share){source->place, place};
    if (is_judged && !is_member) note_crossing(result, owner, (Reference){source->object, target});
}

static void visit_chunk(const Pass *pass, uint64_t chunk, TaskResult *result) {
    const Heap *heap = pass->query->heap;
    const HolderTree *tree = &pass->survey.tree;
    uint64_t targets[CHUNK_VALUES], slots[CHUNK_VALUES], first = chunk * CHUNK_VALUES;
    size_t count = column_read(&heap->columns[COLUMN_TARGET], chunk, targets);
    column_read(&heap->columns[COLUMN_SLOT], chunk, slots);
    for (size_t i = 0; i < count; i++) targets[i] = targets[i] < heap->object_count ? targets[i] : 0;
    size_t at = 0;
    for (ObjectIndex object = heap_edge_source(heap, first); at < count && object < heap->object_count;
         object++) {
        uint64_t end = MIN(heap_get(heap, COLUMN_FIRST_EDGE, (uint64_t)object + 1) - first, count);
        if (end <= at) continue;
        __builtin_prefetch(&tree->nodes[tree->places[MIN(object + LOOKAHEAD, heap->object_count - 1)]]);
        if (heap_reachability(heap, object) == REACH_NONE) at = end;
        Source source = {object, heap_class_index(heap, object), .place = tree->places[object]};
        source.is_array = heap->classes.items[source.klass].element_type;
        source.is_container = pass->list->classes[source.klass].is_container;
        for (; at < end; at++) {
            __builtin_prefetch(&tree->places[targets[MIN(at + LOOKAHEAD, count - 1)]]);
            if ((Slot)slots[at] >= SLOT_FIRST)
                visit_edge(pass, &source, (Slot)slots[at], (ObjectIndex)targets[at], result);
        }
    }
    query_advance(pass->query, count);
}

static void visit_chunks(void *context, size_t task, unsigned worker) {
    Pass *pass = context;
    TaskResult *result = &pass->results[worker];
    result->reference_count = result->share_count = result->local_share_count = result->crossing_count = 0;
    for (uint64_t chunk = task * CHUNKS_PER_TASK;
         chunk < (task + 1) * CHUNKS_PER_TASK && !query_is_cancelled(pass->query); chunk++)
        visit_chunk(pass, chunk, result);
    turns_wait(&pass->turns, task);
    for (size_t i = 0; i < result->reference_count; i++)
        add_reference(pass, &pass->survey.references[result->owners[i]], result->references[i]);
    memcpy(pass->shares + pass->share_count, result->shares, result->share_count * sizeof(Share));
    pass->share_count += result->share_count;
    for (size_t i = 0; i < result->crossing_count; i++) add_crossing(pass, result->crossing[i]);
    for (size_t i = 0; i < result->local_share_count; i++)
        LONG_ARRAY_PUSH(&pass->local_shares, result->local_shares[i]);
    turns_pass(&pass->turns);
}

static void add_locals(Pass *pass) {
    const Stacks *stacks = threads_stacks(pass->query->heap);
    for (size_t i = 0; i < stacks->locals.count; i++) {
        const Local *local = &stacks->locals.items[i];
        uint32_t owner = pass->list->of_locals[i];
        if (owner != NO_OWNER && pass->is_wanted[owner])
            add_reference(pass, &pass->survey.references[owner],
                          (Reference){stacks->threads.items[local->thread].object, local->object});
    }
}

static void add_thread_locals(Pass *pass, Objects entries) {
    const Place *places = pass->survey.tree.places;
    for (size_t i = 0; i < entries.count; i++) {
        ObjectIndex key = heap_reference(pass->query->heap, entries.items[i], FIELD_REFERENT),
                    value = heap_reference(pass->query->heap, entries.items[i], FIELD_THREAD_LOCAL_VALUE);
        if (key != NO_OBJECT && value != NO_OBJECT)
            pass->shares[pass->share_count++] = (Share){places[key], places[value]};
    }
}

static void judge_crossing(Pass *pass) {
    for (uint32_t i = 0; i < pass->list->links.count; i++) {
        uint64_t charged = 0;
        for (unsigned worker = 0; worker < pass->query->heap->threads; worker++)
            charged += pass->results[worker].fields[i].charged;
        cross_judge_field(&pass->judge, i, &pass->crossing[i], charged);
    }
    pass->survey.crossing = cross_judge_finish(&pass->judge);
    pages_free(pass->all_crossing);
    free(pass->crossing);
    free((void *)pass->is_many_to_one);
}

// A part that points to its whole is one to one as well. Only the JDK's objects are taken to lie above their
// wrappers by chance, as a pool does whose tasks lead to the wrapper.
static void add_parts(Pass *pass) {
    const HolderTree *tree = &pass->survey.tree;
    const Reference *parts = pass->survey.crossing.parts.items;
    size_t count = pass->survey.crossing.parts.count;
    LONG_ARRAY(Share) of_platform = {0};
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&tree->places[parts[MIN(i + (size_t)2 * LOOKAHEAD, count - 1)].target]);
        __builtin_prefetch(&tree->nodes[tree->places[parts[MIN(i + LOOKAHEAD, count - 1)].target]]);
        Share share = {tree->places[parts[i].source], tree->places[parts[i].target]};
        if (owner_list_class_of(pass->list, pass->query->heap, parts[i].target)->origin == ORIGIN_PLATFORM)
            LONG_ARRAY_PUSH(&of_platform, share);
        else if (!holder_tree_is_under(tree, share.source, share.target))
            pass->shares[pass->share_count++] = share;
    }
    pass->kind_ends[SHARE_PART] = pass->share_count;
    for (size_t i = 0; i < of_platform.count; i++) pass->shares[pass->share_count++] = of_platform.items[i];
    pages_free(of_platform.items);
    PAGES_DROP(pass->survey.crossing.parts.items);
}

static void number_sharers(Pass *pass) {
    OwnerSurvey *survey = &pass->survey;
    size_t word_count = bits_words(pass->query->heap->object_count);
    survey->words = pages_new(word_count, sizeof *survey->words);
    for (const Share *share = pass->shares; share < pass->shares + pass->share_count; share++)
        survey->words[share->source / 64].sharers |= (uint64_t)1 << share->source % 64;
    for (SharerWord *word = survey->words; word < survey->words + word_count; word++) {
        word->earlier = survey->sharer_count;
        survey->sharer_count += (uint64_t)__builtin_popcountll(word->sharers);
    }
}

// A counting sort. Filling each sharer's part from its end leaves `first_shares` at their starts.
static void sort_shares(Pass *pass) {
    OwnerSurvey *survey = &pass->survey;
    uint64_t *firsts = survey->first_shares = pages_new(survey->sharer_count + 1, sizeof *firsts);
    survey->share_targets = pages_new(pass->share_count, sizeof *survey->share_targets);
    survey->share_kinds = pages_new(pass->share_count, sizeof *survey->share_kinds);
    for (uint64_t i = 0; i < pass->share_count; i++)
        firsts[owner_survey_sharers_before(survey, pass->shares[i].source)]++;
    for (uint64_t sharer = 1; sharer <= survey->sharer_count; sharer++) firsts[sharer] += firsts[sharer - 1];
    for (uint64_t i = pass->share_count; i-- > 0;) {
        uint64_t share = --firsts[owner_survey_sharers_before(survey, pass->shares[i].source)];
        survey->share_targets[share] = pass->shares[i].target;
        for (ShareKind kind = 1; kind < SHARE_KIND_COUNT && i >= pass->kind_ends[kind - 1]; kind++)
            survey->share_kinds[share] = (uint8_t)kind;
    }
}

OwnerSurvey owner_survey_run(Query *query, const OwnerList *list, const bool *is_wanted) {
    const Heap *heap = query->heap;
    const Column *targets = &heap->columns[COLUMN_TARGET];
    Objects entries = search_instances(
        query, search_subclasses(heap, CLASSES_THREAD_LOCAL_ENTRY, &query->arena), UINT64_MAX);
    query_begin_step(query, "Following references", targets->count);
    Pass pass = {query, list, is_wanted, .survey.tree = holder_tree_build(query)};
    pass.survey.references = make_room(&pass, is_wanted, &pass.survey.all_references);
    pass.crossing = make_room(&pass, NULL, &pass.all_crossing);
    pass.is_many_to_one = memory_new(list->links.count, sizeof *pass.is_many_to_one);
    pass.judge = cross_judge_create(heap, list);
    // A reference to what is charged to a local may be a share of two kinds.
    pass.shares = pages_new(2 * targets->count + entries.count, sizeof *pass.shares);
    pass.data = pages_new(bits_words(heap->object_count), sizeof(uint64_t));
    pass.held_by_all = pages_new(bits_words(heap->object_count), sizeof(uint64_t));
    workers_run(heap->threads, heap->columns[COLUMN_CLASS].chunk_count, find_held_by_all, &pass);
    pass.results = memory_new(heap->threads, sizeof *pass.results);
    for (unsigned i = 0; i < heap->threads; i++)
        pass.results[i].fields = memory_new(list->links.count, sizeof(FieldNotes));
    workers_run(heap->threads, targets->chunk_count / CHUNKS_PER_TASK + 1, visit_chunks, &pass);
    add_locals(&pass);
    pass.kind_ends[SHARE_DATA] = pass.share_count;
    for (size_t i = 0; i < pass.local_shares.count; i++)
        pass.shares[pass.share_count++] = pass.local_shares.items[i];
    pages_free(pass.local_shares.items);
    pass.kind_ends[SHARE_LOCAL] = pass.share_count;
    add_thread_locals(&pass, entries);
    pass.kind_ends[SHARE_THREAD_LOCAL] = pass.share_count;
    judge_crossing(&pass);
    add_parts(&pass);
    number_sharers(&pass);
    sort_shares(&pass);
    free(entries.items);
    for (unsigned i = 0; i < heap->threads; i++) free(pass.results[i].fields);
    free(pass.results);
    pages_free(pass.data);
    pages_free(pass.held_by_all);
    pages_free(pass.shares);
    return pass.survey;
}

void owner_survey_destroy(OwnerSurvey *survey) {
    holder_tree_destroy(&survey->tree);
    cross_references_destroy(&survey->crossing);
    free(survey->references);
    void *arrays[] = {survey->all_references, survey->words, survey->first_shares, survey->share_targets,
                      survey->share_kinds};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) pages_free(arrays[i]);
}
