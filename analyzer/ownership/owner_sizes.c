#include "analyzer/ownership/owner_sizes.h"

#include "analyzer/ownership/owner_walk.h"
#include "base/workers.h"

#include <assert.h>
#include <xxhash.h>

struct OwnerSizes {
    Query *query;
    OwnerList list;
    bool *is_wanted; // by owner
    const Mark *marks;
    size_t mark_count;
    // Made by the first measurement.
    OwnerSurvey survey;
    ServiceIndex services;
    OwnerWalk *walks; // by worker
};

OwnerSizes *owner_sizes_open(Query *query) {
    OwnerSizes *owners = memory_new(1, sizeof *owners);
    *owners = (OwnerSizes){.query = query, .list = owner_list_create(query)};
    owners->is_wanted = memory_new(owners->list.links.count, sizeof *owners->is_wanted);
    return owners;
}

void owner_sizes_close(OwnerSizes *owners) {
    if (!owners) return;
    for (unsigned i = 0; owners->walks && i < owners->query->heap->threads; i++)
        owner_walk_destroy(&owners->walks[i]);
    free(owners->walks);
    free(owners->is_wanted);
    service_index_destroy(&owners->services);
    owner_survey_destroy(&owners->survey);
    owner_list_destroy(&owners->list);
    free(owners);
}

size_t owner_sizes_count(const OwnerSizes *owners) {
    return owners->list.links.count;
}

Link owner_sizes_link(const OwnerSizes *owners, size_t owner) {
    return owners->list.links.items[owner];
}

bool owner_sizes_is_present(const OwnerSizes *owners, size_t owner) {
    return owners->list.is_present[owner];
}

void owner_sizes_want(OwnerSizes *owners, size_t owner) {
    assert(!owners->walks || owners->is_wanted[owner]);
    owners->is_wanted[owner] = true;
}

void owner_sizes_mark(OwnerSizes *owners, const Mark *marks, size_t count) {
    owners->marks = marks;
    owners->mark_count = count;
}

static void prepare(OwnerSizes *owners) {
    if (owners->walks) return;
    owners->survey = owner_survey_run(owners->query, &owners->list, owners->is_wanted);
    owners->services = service_index_create(owners->query->heap, &owners->list, &owners->survey);
    owners->walks = memory_new(owners->query->heap->threads, sizeof *owners->walks);
}

static OwnerWalk *walk_of(const OwnerSizes *owners, unsigned worker) {
    OwnerWalk *walk = &owners->walks[worker];
    if (!walk->query)
        *walk = owner_walk_create(owners->query, &owners->list, &owners->survey, &owners->services);
    return walk;
}

static uint64_t counted_marks(const OwnerSizes *owners, const OwnerWalk *walk) {
    uint64_t sum = 0;
    for (const Mark *mark = owners->marks; walk->bytes > 0 && mark < owners->marks + owners->mark_count;
         mark++)
        if (owner_walk_has_counted(walk, mark->object)) sum += mark->amount;
    return sum;
}

static void show_reference(const OwnerSizes *owners, size_t owner, Reference reference, OwnerSize *size) {
    size->source = reference.source;
    size->target = reference.target;
    size->link = owners->list.links.items[owner];
}

static void count_indirect(const OwnerSizes *owners, OwnerWalk *walk, OwnerSize *size) {
    uint64_t direct_bytes = walk->bytes, direct_marks = counted_marks(owners, walk);
    owner_walk_count_indirect(walk);
    size->bytes = walk->bytes;
    size->indirect_bytes += walk->bytes - direct_bytes;
    size->marks = walk->bytes > direct_bytes ? counted_marks(owners, walk) : direct_marks;
    size->indirect_marks += size->marks - direct_marks;
}

static void count_owner(const OwnerSizes *owners, OwnerWalk *walk, size_t owner, const References *references,
                        OwnerSize *size) {
    assert(owners->is_wanted[owner]);
    StartingReferences starts = owner_walk_count_direct(walk, references);
    count_indirect(owners, walk, size);
    if (starts.count > 0 && (size->references == 0 || starts.largest_bytes > size->target_bytes)) {
        show_reference(owners, owner, starts.largest, size);
        size->target_bytes = starts.largest_bytes;
    }
    size->references += starts.count;
}

static OwnerSize measure(const OwnerSizes *owners, OwnerWalk *walk, const size_t *chosen,
                         size_t chosen_count) {
    OwnerSize size = {.source = NO_OBJECT, .target = NO_OBJECT};
    for (size_t i = 0; i < chosen_count; i++)
        count_owner(owners, walk, chosen[i], &owners->survey.references[chosen[i]], &size);
    owner_walk_clear(walk);
    return size;
}

OwnerSize owner_sizes_measure_together(OwnerSizes *owners, const size_t *chosen, size_t count) {
    prepare(owners);
    return measure(owners, walk_of(owners, 0), chosen, count);
}

// Owners whose one reference is to the same object, or to wrappers of the same, are a group, and any other is
// a group by itself.
typedef struct {
    const OwnerSizes *owners;
    const size_t *chosen;
    OwnerSize *sizes;
    ARRAY(size_t) firsts; // of each group, as a position in `chosen`
    size_t *next;         // in the same group; 0 after the last
} Batch;

// The same for two targets if they belong in one group. MAP_MISSING for one that belongs in none.
typedef uint64_t GroupKey(const OwnerSurvey *survey, ObjectIndex target);

static uint64_t key_of_target(const OwnerSurvey *survey, ObjectIndex target) {
    (void)survey;
    return target;
}

static uint64_t key_of_wrapped(const OwnerSurvey *survey, ObjectIndex target) {
    Wrapped wrapped = wrapped_find(survey, target);
    return wrapped.count ? XXH3_64bits(wrapped.places, wrapped.count * sizeof(Place)) : MAP_MISSING;
}

static void form_groups(Batch *batch, size_t chosen_count, GroupKey *key_of) {
    const OwnerSurvey *survey = &batch->owners->survey;
    Map last_by_key = {0};
    batch->firsts.count = 0;
    for (size_t i = 0; i < chosen_count; i++) {
        const References *references = &survey->references[batch->chosen[i]];
        uint64_t key = references->count == 1 && batch->sizes[i].references == 0
                           ? key_of(survey, references->items->target)
                           : MAP_MISSING;
        uint64_t last = key == MAP_MISSING ? MAP_MISSING : map_get(&last_by_key, key);
        if (key != MAP_MISSING) map_put(&last_by_key, key, i);
        batch->next[i] = 0;
        if (last == MAP_MISSING)
            ARRAY_PUSH(&batch->firsts, i);
        else
            batch->next[last] = i;
    }
    map_destroy(&last_by_key);
}

static Reference only_reference(const Batch *batch, size_t at) {
    return batch->owners->survey.references[batch->chosen[at]].items[0];
}

static OwnerSize with_wrapper(const OwnerSizes *owners, OwnerSize size, ObjectIndex wrapper) {
    const HolderTree *tree = &owners->survey.tree;
    Place top = tree->places[wrapper];
    size.references = 1;
    size.target_bytes = holder_tree_bytes(tree, top, tree->nodes[top].end);
    size.bytes += size.target_bytes;
    for (size_t i = 0; i < owners->mark_count; i++)
        if (holder_tree_is_under(tree, tree->places[owners->marks[i].object], top))
            size.marks += owners->marks[i].amount;
    return size;
}

// What the targets wrap is measured once, so a view for each field costs no more than the view.
static void measure_wrappers(void *context, size_t task, unsigned worker) {
    const Batch *batch = context;
    const OwnerSizes *owners = batch->owners;
    size_t at = batch->firsts.items[task];
    if (!batch->next[at] || query_is_cancelled(owners->query)) return;
    OwnerWalk *walk = walk_of(owners, worker);
    Wrapped wrapped = wrapped_find(&owners->survey, only_reference(batch, at).target);
    OwnerSize size = {0};
    owner_walk_count_wrapped(walk, &wrapped);
    count_indirect(owners, walk, &size);
    do {
        Reference own = only_reference(batch, at);
        if (!owner_walk_lacks_only_wrapper(walk, own)) continue;
        batch->sizes[at] = with_wrapper(owners, size, own.target);
        show_reference(owners, batch->chosen[at], own, &batch->sizes[at]);
    } while ((at = batch->next[at]));
    owner_walk_clear(walk);
}

// The target is measured once, as if from outside. That is the size of each owner whose source it does not
// lead to, so a thousand fields that share a collection cost no more than one.
static void measure_shared_target(const Batch *batch, OwnerWalk *walk, size_t first) {
    const OwnerSizes *owners = batch->owners;
    Reference outside = {NO_OBJECT, only_reference(batch, first).target};
    References references = {&outside, 1, 1};
    OwnerSize size = {0};
    count_owner(owners, walk, batch->chosen[first], &references, &size);
    size_t at = first;
    do {
        Reference own = only_reference(batch, at);
        if (owner_walk_is_apart_from(walk, own.source)) {
            batch->sizes[at] = size;
            show_reference(owners, batch->chosen[at], own, &batch->sizes[at]);
        }
    } while ((at = batch->next[at]));
    owner_walk_clear(walk);
}

static void measure_group(void *context, size_t task, unsigned worker) {
    const Batch *batch = context;
    if (query_is_cancelled(batch->owners->query)) return;
    OwnerWalk *walk = walk_of(batch->owners, worker);
    size_t at = batch->firsts.items[task];
    if (batch->next[at]) measure_shared_target(batch, walk, at);
    do {
        if (batch->sizes[at].references == 0)
            batch->sizes[at] = measure(batch->owners, walk, &batch->chosen[at], 1);
        query_advance(batch->owners->query, 1);
    } while ((at = batch->next[at]));
}

OwnerSize *owner_sizes_measure_each(OwnerSizes *owners, const size_t *chosen, size_t count) {
    Batch batch = {owners, chosen, .sizes = memory_new(count, sizeof(OwnerSize))};
    if (count == 0) return batch.sizes;
    prepare(owners);
    batch.next = memory_new(count, sizeof *batch.next);
    query_begin_step(owners->query, "Measuring owners", count);
    form_groups(&batch, count, key_of_wrapped);
    workers_run(owners->query->heap->threads, batch.firsts.count, measure_wrappers, &batch);
    form_groups(&batch, count, key_of_target);
    workers_run(owners->query->heap->threads, batch.firsts.count, measure_group, &batch);
    free(batch.firsts.items);
    free(batch.next);
    return batch.sizes;
}
