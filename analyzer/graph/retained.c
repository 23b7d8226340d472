#include "analyzer/graph/retained.h"

#include "analyzer/graph/group_totals.h"
#include "analyzer/store/column.h"
#include "analyzer/store/column_writer.h"
#include "base/pages.h"
#include "base/workers.h"

#include <assert.h>

enum { CHUNKS_PER_TASK = 16, TASK_OBJECTS = CHUNKS_PER_TASK * CHUNK_VALUES, LOOKAHEAD = 48 };

// The arrays are indexed by depth-first number, where a node always comes after its dominator. To save
// memory, the objects and the weights do not exist at the same time.
typedef struct {
    const RetainedJob *job;
    Dominators *dominators;
    Column class_column, shallow_column, reachability_column;
    Weights weights;
    ObjectIndex *objects; // a frame has its thread here
    struct Tally *tallies;
} Pass;

typedef struct {
    uint64_t objects, bytes;
} Amount;

// One worker's counts.
typedef struct Tally {
    Amount (*by_class)[2]; // reachable, then unreachable
    Amount not_strong[REACH_COUNT];
} Tally;

static void scatter_chunk(Pass *pass, Tally *tally, uint64_t chunk) {
    uint64_t classes[CHUNK_VALUES], sizes[CHUNK_VALUES], levels[CHUNK_VALUES];
    size_t count = column_read(&pass->class_column, chunk, classes);
    column_read(&pass->shallow_column, chunk, sizes);
    const uint32_t *numbers = pass->dominators->numbers + chunk * CHUNK_VALUES;
    const Weights weights = pass->weights;
    for (size_t i = 0; i < count; i++) {
        if (i + LOOKAHEAD < count) __builtin_prefetch(&weights.of[numbers[i + LOOKAHEAD]], 1);
        uint32_t number = numbers[i];
        Amount *amount = &tally->by_class[classes[i]][number == 0];
        amount->objects++;
        amount->bytes += sizes[i];
        if (number) weights_set(weights, number, sizes[i], (ClassIndex)classes[i]);
    }
    if (!column_may_hold(&pass->reachability_column, chunk, REACH_SOFT, REACH_NONE)) return;
    column_read(&pass->reachability_column, chunk, levels);
    for (size_t i = 0; i < count; i++) {
        tally->not_strong[levels[i]].objects++;
        tally->not_strong[levels[i]].bytes += sizes[i];
    }
}

static void scatter_slice(void *context, size_t task, unsigned worker) {
    Pass *pass = context;
    for (uint64_t chunk = task * CHUNKS_PER_TASK;
         chunk < MIN((task + 1) * CHUNKS_PER_TASK, pass->class_column.chunk_count); chunk++)
        scatter_chunk(pass, &pass->tallies[worker], chunk);
}

static size_t count_slices(const RetainedJob *job) {
    return (job->object_count + (size_t)TASK_OBJECTS - 1) / TASK_OBJECTS;
}

static void merge_tally(const RetainedJob *job, const Tally *tally) {
    Summary *summary = job->summary;
    for (ClassIndex i = 0; i < job->classes->count; i++) {
        Class *klass = &job->classes->items[i];
        const Amount *amounts = tally->by_class[i];
        klass->totals.instances += amounts[0].objects;
        klass->totals.shallow += amounts[0].bytes;
        klass->unreachable_instances += amounts[1].objects;
        klass->unreachable_bytes += amounts[1].bytes;
        summary->objects[REACH_STRONG] += amounts[0].objects + amounts[1].objects;
        summary->bytes[REACH_STRONG] += amounts[0].bytes + amounts[1].bytes;
    }
    for (Reachability level = REACH_SOFT; level < REACH_COUNT; level++) {
        summary->objects[level] += tally->not_strong[level].objects;
        summary->bytes[level] += tally->not_strong[level].bytes;
        summary->objects[REACH_STRONG] -= tally->not_strong[level].objects;
        summary->bytes[REACH_STRONG] -= tally->not_strong[level].bytes;
    }
}

static void scatter_sizes(Pass *pass) {
    const RetainedJob *job = pass->job;
    column_open(&pass->class_column, job->store, COLUMN_CLASS);
    column_open(&pass->shallow_column, job->store, COLUMN_SHALLOW);
    column_open(&pass->reachability_column, job->store, COLUMN_REACHABILITY);
    pass->tallies = memory_new(job->threads, sizeof *pass->tallies);
    for (unsigned i = 0; i < job->threads; i++)
        pass->tallies[i].by_class = memory_new(job->classes->count, sizeof *pass->tallies[i].by_class);
    workers_run(job->threads, count_slices(job), scatter_slice, pass);
    for (unsigned i = 0; i < job->threads; i++) {
        merge_tally(job, &pass->tallies[i]);
        free(pass->tallies[i].by_class);
    }
    free(pass->tallies);
    column_close(&pass->class_column);
    column_close(&pass->shallow_column);
    column_close(&pass->reachability_column);
}

// 0 for a frame that has no node or no locals.
static uint32_t frame_number(const Pass *pass, size_t frame) {
    uint64_t node = pass->job->object_count + frame;
    return node < pass->job->node_count ? pass->dominators->numbers[node] : 0;
}

static void scatter_objects(void *context, size_t task, unsigned worker) {
    (void)worker;
    const Pass *pass = context;
    const uint32_t *restrict numbers = pass->dominators->numbers;
    ObjectIndex *restrict objects = pass->objects;
    uint64_t end = MIN((task + 1) * TASK_OBJECTS, pass->job->object_count);
    for (uint64_t object = task * TASK_OBJECTS; object < end; object++) {
        if (object + LOOKAHEAD < end) __builtin_prefetch(&objects[numbers[object + LOOKAHEAD]], 1);
        if (numbers[object]) objects[numbers[object]] = (ObjectIndex)object;
    }
}

static void gather_dominators(void *context, uint64_t first, size_t count, uint64_t *restrict values) {
    const Pass *pass = context;
    const uint32_t *numbers = pass->dominators->numbers + first, *above = pass->dominators->above;
    const ObjectIndex *objects = pass->objects;
    for (size_t i = 0; i < count; i++) {
        if (i + LOOKAHEAD < count) __builtin_prefetch(&above[numbers[i + LOOKAHEAD]]);
        values[i] = above[numbers[i]];
    }
    for (size_t i = 0; i < count; i++) {
        if (i + LOOKAHEAD < count) __builtin_prefetch(&objects[values[i + LOOKAHEAD]]);
        ObjectIndex dominator = objects[values[i]];
        values[i] = dominator == NO_OBJECT ? first + i : dominator;
    }
}

static void write_dominators(Pass *pass) {
    const RetainedJob *job = pass->job;
    pass->objects = pages_new(pass->dominators->count, sizeof(ObjectIndex));
    workers_run(job->threads, count_slices(job), scatter_objects, pass);
    for (size_t i = 0; i < job->stacks->threads.count; i++) {
        const Thread *thread = &job->stacks->threads.items[i];
        for (uint32_t depth = 0; depth < thread->frame_count; depth++)
            pass->objects[frame_number(pass, thread->first_frame + depth)] = thread->object;
    }
    pass->objects[0] = NO_OBJECT;
    column_write_computed(job->store, COLUMN_DOMINATOR, job->object_count, job->threads, gather_dominators,
                          pass);
    PAGES_DROP(pass->objects);
}

static void add_up(Pass *pass) {
    const uint32_t *restrict above = pass->dominators->above;
    const Weights weights = pass->weights;
    const RetainedJob *job = pass->job;
    for (size_t i = 0; i < job->stacks->frames.count; i++)
        weights_set(weights, frame_number(pass, i), 0, job->classes->count);
    uint64_t top_count = 0;
    for (uint32_t number = pass->dominators->count - 1; number > 0; number--) {
        assert(above[number] < number);
        weights_add_size(weights, above[number], number);
        top_count += above[number] == 0;
    }
    job->summary->top_dominators = top_count;
    // Unreachable objects share the virtual root's number.
    weights.of[0] = 0;
    for (size_t i = 0; i < job->stacks->frames.count; i++)
        job->stacks->frames.items[i].retained = weights_size(weights, frame_number(pass, i));
}

static void gather_sizes(void *context, uint64_t first, size_t count, uint64_t *restrict values) {
    const Pass *pass = context;
    const uint32_t *numbers = pass->dominators->numbers + first;
    const Weights weights = pass->weights;
    for (size_t i = 0; i < count; i++) {
        if (i + LOOKAHEAD < count) __builtin_prefetch(&weights.of[numbers[i + LOOKAHEAD]]);
        values[i] = weights_size(weights, numbers[i]);
    }
}

void retained_run(const RetainedJob *job, Dominators *dominators) {
    Pass pass = {.job = job, .dominators = dominators};
    write_dominators(&pass);
    pass.weights = (Weights){pages_new(dominators->count, sizeof(uint64_t)),
                             32 - (unsigned)__builtin_clz(job->classes->count | 1)};
    scatter_sizes(&pass);
    add_up(&pass);
    column_write_computed(job->store, COLUMN_RETAINED, job->object_count, job->threads, gather_sizes, &pass);
    PAGES_DROP(dominators->numbers);
    group_totals_run(job->classes, dominators, pass.weights, job->store);
    pages_free(pass.weights.of);
}
