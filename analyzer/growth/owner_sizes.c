// A measurement counts whole subtrees of the holder tree, and follows the shares that lead out of them.
#include "analyzer/growth/owner_sizes.h"

#include "analyzer/growth/owner_survey.h"
#include "analyzer/growth/place_set.h"
#include "base/pages.h"
#include "base/progress.h"
#include "base/workers.h"

static const ptrdiff_t LOOKAHEAD = 12;

// One worker's means of measuring. Its sets are empty between two measurements.
typedef struct {
    const OwnerSurvey *survey;
    PlaceSet counted;
    PlaceSet sources; // of the owner at hand, once there is a share to follow
    Edges *waiting;   // shares of what is counted
    size_t waiting_count;
    uint64_t bytes;
    char apart[64]; // keeps two workers out of one cache line
} Gauge;

struct OwnerSizes {
    Heap *heap;
    OwnerList list;
    bool *is_wanted; // by owner
    // Made by the first measurement.
    OwnerSurvey survey;
    Gauge *gauges; // by worker
};

OwnerSizes *owner_sizes_open(Heap *heap) {
    OwnerSizes *owners = memory_new(1, sizeof *owners);
    *owners = (OwnerSizes){.heap = heap, .list = owner_list_create(heap)};
    owners->is_wanted = memory_new(owners->list.links.count, sizeof *owners->is_wanted);
    return owners;
}

void owner_sizes_close(OwnerSizes *owners) {
    if (!owners) return;
    for (unsigned i = 0; owners->gauges && i < owners->heap->threads; i++) {
        place_set_destroy(&owners->gauges[i].counted);
        place_set_destroy(&owners->gauges[i].sources);
        pages_free(owners->gauges[i].waiting);
    }
    free(owners->gauges);
    free(owners->is_wanted);
    owner_survey_destroy(&owners->survey);
    owner_list_destroy(&owners->list);
    free(owners);
}

size_t owner_sizes_count(const OwnerSizes *owners) {
    return owners->list.links.count;
}

const char *owner_sizes_name(const OwnerSizes *owners, size_t owner) {
    return owners->list.links.items[owner].name;
}

void owner_sizes_want(OwnerSizes *owners, size_t owner) {
    owners->is_wanted[owner] = true;
}

// Counts what is at and under a place that is not counted yet.
static inline void enter(Gauge *gauge, Place at) {
    const HolderTree *tree = &gauge->survey->tree;
    for (Place end = tree->nodes[at].end; at < end;) {
        Place stop = place_set_next(&gauge->counted, at, end);
        place_set_add(&gauge->counted, at, stop);
        gauge->bytes += holder_tree_bytes(tree, at, stop);
        Edges shares = owner_survey_shares(gauge->survey, at, stop);
        if (shares.first < shares.end) gauge->waiting[gauge->waiting_count++] = shares;
        // What was counted before is always all that is under one place.
        at = stop < end ? tree->nodes[stop].end : end;
    }
}

static bool is_above_a_source(const Gauge *gauge, Place place) {
    Place end = gauge->survey->tree.nodes[place].end;
    return place_set_next(&gauge->sources, place, end) < end;
}

static void follow_shares(Gauge *gauge, const References *references) {
    const OwnerSurvey *survey = gauge->survey;
    if (gauge->waiting_count == 0) return;
    for (uint64_t i = 0; i < references->count; i++) {
        Place source = survey->tree.places[references->items[i].source];
        place_set_add(&gauge->sources, source, source + 1);
    }
    while (gauge->waiting_count > 0) {
        Edges shares = gauge->waiting[--gauge->waiting_count];
        for (uint64_t share = shares.first; share < shares.end; share++) {
            Place target = survey->share_targets[share];
            if (!place_set_has(&gauge->counted, target) &&
                (!is_above_a_source(gauge, target) || bits_has(survey->thread_local_shares, share)))
                enter(gauge, target);
        }
    }
    place_set_clear(&gauge->sources);
}

static void count_owner(const OwnerSizes *owners, Gauge *gauge, size_t owner, OwnerSize *size) {
    const HolderTree *tree = &owners->survey.tree;
    const References *references = &owners->survey.references[owner];
    for (const Reference *reference = references->items; reference < references->items + references->count;
         reference++) {
        if (references->items + references->count - reference > 2 * LOOKAHEAD) {
            __builtin_prefetch(&tree->places[reference[2 * LOOKAHEAD].target]);
            __builtin_prefetch(&tree->nodes[tree->places[reference[LOOKAHEAD].target]]);
        }
        Place target = tree->places[reference->target];
        if (holder_tree_is_under(tree, tree->places[reference->source], target) &&
            !owners->list.classes[heap_class_index(owners->heap, reference->target)].is_data)
            continue;
        uint64_t bytes = holder_tree_bytes(tree, target, tree->nodes[target].end);
        if (size->references++ == 0 || bytes > size->target_bytes) {
            size->source = reference->source;
            size->target = reference->target;
            size->target_bytes = bytes;
            size->link = owners->list.links.items[owner];
        }
        if (!place_set_has(&gauge->counted, target)) enter(gauge, target);
    }
    follow_shares(gauge, references);
}

static OwnerSize measure(const OwnerSizes *owners, unsigned worker, const size_t *chosen, size_t count) {
    Gauge *gauge = &owners->gauges[worker];
    if (!gauge->survey)
        *gauge = (Gauge){&owners->survey, place_set_create(owners->heap->object_count),
                         place_set_create(owners->heap->object_count),
                         .waiting = pages_new(owners->survey.sharer_count, sizeof(Edges))};
    OwnerSize size = {.source = NO_OBJECT, .target = NO_OBJECT};
    gauge->bytes = 0;
    for (size_t i = 0; i < count; i++) count_owner(owners, gauge, chosen[i], &size);
    size.bytes = gauge->bytes;
    if (size.references > 0) place_set_clear(&gauge->counted);
    return size;
}

static void prepare(OwnerSizes *owners) {
    if (owners->gauges) return;
    owners->survey = owner_survey_run(owners->heap, &owners->list, owners->is_wanted);
    owners->gauges = memory_new(owners->heap->threads, sizeof *owners->gauges);
}

OwnerSize owner_sizes_measure_together(OwnerSizes *owners, const size_t *chosen, size_t count) {
    prepare(owners);
    return measure(owners, 0, chosen, count);
}

typedef struct {
    const OwnerSizes *owners;
    const size_t *chosen;
    OwnerSize *sizes;
} Batch;

static void measure_one(void *context, size_t task, unsigned worker) {
    const Batch *batch = context;
    batch->sizes[task] = measure(batch->owners, worker, &batch->chosen[task], 1);
    progress_advance(1);
}

OwnerSize *owner_sizes_measure_each(OwnerSizes *owners, const size_t *chosen, size_t count) {
    Batch batch = {owners, chosen, memory_new(count, sizeof(OwnerSize))};
    if (count == 0) return batch.sizes;
    prepare(owners);
    progress_begin("Measuring owners", count);
    workers_run(owners->heap->threads, count, measure_one, &batch);
    return batch.sizes;
}
