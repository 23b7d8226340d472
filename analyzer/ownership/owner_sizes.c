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
    OwnerWalk *walks; // two for each worker
};

OwnerSizes *owner_sizes_open(Query *query) {
    OwnerSizes *owners = memory_new(1, sizeof *owners);
    *owners = (OwnerSizes){.query = query, .list = owner_list_create(query)};
    owners->is_wanted = memory_new(owners->list.links.count, sizeof *owners->is_wanted);
    return owners;
}

void owner_sizes_close(OwnerSizes *owners) {
    if (!owners) return;
    for (unsigned i = 0; owners->walks && i < 2 * owners->query->heap->threads; i++)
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
    owners->walks = memory_new(owners->query->heap->threads, 2 * sizeof *owners->walks);
}

static OwnerWalk *walk_of(const OwnerSizes *owners, unsigned worker, bool is_base) {
    OwnerWalk *walk = &owners->walks[2 * worker + is_base];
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

static void count_direct(const OwnerSizes *owners, OwnerWalk *walk, size_t owner, OwnerSize *size) {
    assert(owners->is_wanted[owner]);
    StartingReferences starts = owner_walk_count_direct(walk, &owners->survey.references[owner]);
    if (starts.count > 0 && (size->references == 0 || starts.largest_bytes > size->target_bytes)) {
        size->source = starts.largest.source;
        size->target = starts.largest.target;
        size->link = owners->list.links.items[owner];
        size->target_bytes = starts.largest_bytes;
    }
    size->references += starts.count;
    size->bytes = walk->bytes;
    size->marks = counted_marks(owners, walk);
}

static void count_indirect(const OwnerSizes *owners, OwnerWalk *walk, OwnerSize *size) {
    owner_walk_count_indirect(walk);
    uint64_t marks = walk->bytes > size->bytes ? counted_marks(owners, walk) : size->marks;
    size->indirect_bytes += walk->bytes - size->bytes;
    size->indirect_marks += marks - size->marks;
    size->bytes = walk->bytes;
    size->marks = marks;
}

static const OwnerSize NO_SIZE = {.source = NO_OBJECT, .target = NO_OBJECT};

static OwnerSize measure(const OwnerSizes *owners, OwnerWalk *walk, const size_t *chosen, size_t count) {
    OwnerSize size = NO_SIZE;
    for (size_t i = 0; i < count; i++) {
        count_direct(owners, walk, chosen[i], &size);
        count_indirect(owners, walk, &size);
    }
    owner_walk_clear(walk);
    return size;
}

OwnerSize owner_sizes_measure_together(OwnerSizes *owners, const size_t *chosen, size_t count) {
    prepare(owners);
    return measure(owners, walk_of(owners, 0, false), chosen, count);
}

// A thousand fields that lead to one collection must cost no more than one. So an owner puts off the large
// subtrees that others have walked, and owners that put off the same are a group, which counts those once.
typedef struct Member {
    Places direct, all; // put off in the first step, and in both
    bool is_measured;
    struct Member *next; // in its group
} Member;

typedef struct {
    const OwnerSizes *owners;
    const size_t *chosen;
    OwnerSize *sizes; // these two are by position in `chosen`
    Member *members;
    _Atomic uint8_t *visits;
    ARRAY(Member *) firsts; // of each group
} Batch;

static void measure_or_put_off(void *context, size_t task, unsigned worker) {
    const Batch *batch = context;
    if (query_is_cancelled(batch->owners->query)) return;
    OwnerWalk *walk = walk_of(batch->owners, worker, false);
    Member *member = &batch->members[task];
    walk->visits = batch->visits;
    count_direct(batch->owners, walk, batch->chosen[task], &batch->sizes[task]);
    member->direct = owner_walk_list_put_off(walk);
    count_indirect(batch->owners, walk, &batch->sizes[task]);
    member->all = owner_walk_list_put_off(walk);
    member->is_measured = member->all.count == 0;
    owner_walk_clear(walk);
    query_advance(batch->owners->query, 1);
}

static uint64_t key_of(Places places) {
    return XXH3_64bits(places.items, places.count * sizeof *places.items);
}

static void form_groups(Batch *batch, size_t count) {
    Map groups = {0};
    for (Member *member = batch->members; member < batch->members + count; member++) {
        if (member->all.count == 0) continue;
        uint64_t key = map_mix(map_mix(key_of(member->direct), 0), key_of(member->all));
        uint64_t group = map_put_first(&groups, key, batch->firsts.count);
        if (group == batch->firsts.count) ARRAY_PUSH(&batch->firsts, NULL);
        member->next = batch->firsts.items[group];
        batch->firsts.items[group] = member;
    }
    map_destroy(&groups);
}

// What was put off is counted as if from outside. That holds for each owner whose sources it does not lead
// to.
static void measure_group(void *context, size_t task, unsigned worker) {
    const Batch *batch = context;
    const OwnerSizes *owners = batch->owners;
    Member *first = batch->firsts.items[task];
    if (!first->next || query_is_cancelled(owners->query)) return;
    OwnerWalk *walk = walk_of(owners, worker, false), *base = walk_of(owners, worker, true);
    owner_walk_count_places(base, first->direct);
    for (Member *member = first; member; member = member->next) {
        size_t at = (size_t)(member - batch->members);
        batch->sizes[at] = NO_SIZE;
        owner_walk_build_on(walk, base);
        count_direct(owners, walk, batch->chosen[at], &batch->sizes[at]);
        owner_walk_clear(walk);
    }
    owner_walk_count_places(base, first->all);
    owner_walk_count_indirect(base);
    for (Member *member = first; member; member = member->next) {
        size_t at = (size_t)(member - batch->members);
        const References *references = &owners->survey.references[batch->chosen[at]];
        if (!(member->is_measured = owner_walk_is_apart_from(base, references))) continue;
        owner_walk_build_on(walk, base);
        owner_walk_count_direct(walk, references);
        count_indirect(owners, walk, &batch->sizes[at]);
        owner_walk_clear(walk);
    }
    owner_walk_clear(base);
}

static void measure_if_left(void *context, size_t task, unsigned worker) {
    const Batch *batch = context;
    Member *member = &batch->members[task];
    if (!member->is_measured && !query_is_cancelled(batch->owners->query))
        batch->sizes[task] =
            measure(batch->owners, walk_of(batch->owners, worker, false), &batch->chosen[task], 1);
    free(member->direct.items);
    free(member->all.items);
}

OwnerSize *owner_sizes_measure_each(OwnerSizes *owners, const size_t *chosen, size_t count) {
    const Heap *heap = owners->query->heap;
    Batch batch = {owners, chosen, .sizes = memory_new(count, sizeof(OwnerSize))};
    if (count == 0) return batch.sizes;
    prepare(owners);
    for (size_t i = 0; i < count; i++) batch.sizes[i] = NO_SIZE;
    batch.members = memory_new(count, sizeof *batch.members);
    batch.visits = pages_new(bits_words(heap->object_count), sizeof *batch.visits);
    query_begin_step(owners->query, "Measuring owners", count);
    workers_run(heap->threads, count, measure_or_put_off, &batch);
    form_groups(&batch, count);
    workers_run(heap->threads, batch.firsts.count, measure_group, &batch);
    workers_run(heap->threads, count, measure_if_left, &batch);
    pages_free((void *)batch.visits);
    free(batch.firsts.items);
    free(batch.members);
    return batch.sizes;
}
