#include "analyzer/graph/retained.h"

#include "analyzer/graph/group_totals.h"
#include "analyzer/store/column.h"
#include "analyzer/store/column_writer.h"
#include "base/pages.h"
#include "base/turns.h"
#include "base/workers.h"

#include <assert.h>

enum {
    CHUNKS_PER_TASK = 16,
    TASK_OBJECTS = CHUNKS_PER_TASK * CHUNK_VALUES,
    LOOKAHEAD = 48,
    OVERLAP_BYTES_PER_NODE = 20
};

// The arrays are indexed by depth-first number, where a node always comes after its dominator.
typedef struct {
    const RetainedJob *job;
    Dominators *dominators;
    Column class_column, shallow_column, reachability_column;
    Weights weights;
    // A frame has its thread here. Adding up replaces each by its dominator, or NO_OBJECT at the top.
    ObjectIndex *objects;
    struct Tally *tallies;
    ColumnWriter *dominator_writer, *retained_writer;
    Turns added_up;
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
    ObjectIndex *objects = pass->objects;
    for (size_t i = 0; i < count; i++) {
        if (i + LOOKAHEAD < count) {
            __builtin_prefetch(&weights.of[numbers[i + LOOKAHEAD]], 1);
            __builtin_prefetch(&objects[numbers[i + LOOKAHEAD]], 1);
        }
        uint32_t number = numbers[i];
        Amount *amount = &tally->by_class[classes[i]][number == 0];
        amount->objects++;
        amount->bytes += sizes[i];
        if (number == 0) continue;
        weights_set(weights, number, sizes[i], (ClassIndex)classes[i]);
        objects[number] = (ObjectIndex)(chunk * CHUNK_VALUES + i);
    }
    if (!column_may_hold(&pass->reachability_column, chunk, REACH_SOFT, REACH_NONE)) return;
    column_read(&pass->reachability_column, chunk, levels);
    for (size_t i = 0; i < count; i++) {
        tally->not_strong[levels[i]].objects++;
        tally->not_strong[levels[i]].bytes += sizes[i];
    }
}

static void scatter_beside_solving(void *context, size_t task, unsigned worker) {
    Pass *pass = context;
    if (task == 0) {
        if (pass->dominators->side_edges) dominators_solve(pass->dominators);
        return;
    }
    for (uint64_t chunk = (task - 1) * CHUNKS_PER_TASK;
         chunk < MIN(task * CHUNKS_PER_TASK, pass->class_column.chunk_count); chunk++)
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

static void scatter_objects(Pass *pass) {
    const RetainedJob *job = pass->job;
    column_open(&pass->class_column, job->store, COLUMN_CLASS);
    column_open(&pass->shallow_column, job->store, COLUMN_SHALLOW);
    column_open(&pass->reachability_column, job->store, COLUMN_REACHABILITY);
    pass->tallies = memory_new(job->threads, sizeof *pass->tallies);
    for (unsigned i = 0; i < job->threads; i++)
        pass->tallies[i].by_class = memory_new(job->classes->count, sizeof *pass->tallies[i].by_class);
    workers_run(job->threads, 1 + count_slices(job), scatter_beside_solving, pass);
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

static void scatter_frames(Pass *pass) {
    const Stacks *stacks = pass->job->stacks;
    for (size_t i = 0; i < stacks->threads.count; i++) {
        const Thread *thread = &stacks->threads.items[i];
        for (uint32_t depth = 0; depth < thread->frame_count; depth++) {
            uint32_t number = frame_number(pass, thread->first_frame + depth);
            pass->objects[number] = thread->object;
            weights_set(pass->weights, number, 0, pass->job->classes->count);
        }
    }
}

static void add_up(Pass *pass) {
    const uint32_t *restrict above = pass->dominators->above;
    ObjectIndex *restrict objects = pass->objects;
    const Weights weights = pass->weights;
    const RetainedJob *job = pass->job;
    uint64_t top_count = 0;
    objects[0] = NO_OBJECT;
    for (uint32_t number = pass->dominators->count - 1; number > 0; number--) {
        assert(above[number] < number);
        weights_add_size(weights, above[number], number);
        objects[number] = objects[above[number]];
        top_count += above[number] == 0;
    }
    job->summary->top_dominators = top_count;
    // Unreachable objects share the virtual root's number.
    weights.of[0] = 0;
    for (size_t i = 0; i < job->stacks->frames.count; i++)
        job->stacks->frames.items[i].retained = weights_size(weights, frame_number(pass, i));
}

static void write_slice(Pass *pass, size_t slice) {
    uint64_t first = (uint64_t)slice * TASK_OBJECTS;
    size_t count = MIN(TASK_OBJECTS, pass->job->object_count - first);
    const uint32_t *numbers = pass->dominators->numbers + first;
    const ObjectIndex *objects = pass->objects;
    const Weights weights = pass->weights;
    ObjectIndex *restrict dominators = memory_resize(NULL, count, sizeof *dominators);
    uint64_t *restrict sizes = memory_resize(NULL, count, sizeof *sizes);
    for (size_t i = 0; i < count; i++) {
        if (i + LOOKAHEAD < count) {
            __builtin_prefetch(&weights.of[numbers[i + LOOKAHEAD]]);
            __builtin_prefetch(&objects[numbers[i + LOOKAHEAD]]);
        }
        ObjectIndex dominator = objects[numbers[i]];
        dominators[i] = dominator == NO_OBJECT ? (ObjectIndex)(first + i) : dominator;
        sizes[i] = weights_size(weights, numbers[i]);
    }
    column_writer_append_in_turn(pass->dominator_writer, slice, dominators, sizeof *dominators, count);
    column_writer_append_in_turn(pass->retained_writer, slice, sizes, sizeof *sizes, count);
    free(dominators);
    free(sizes);
}

enum { ADDING_UP, TOTALLING, FIRST_SLICE };

static void write_beside_totals(void *context, size_t task, unsigned worker) {
    (void)worker;
    Pass *pass = context;
    if (task == ADDING_UP) {
        add_up(pass);
        turns_pass(&pass->added_up);
        return;
    }
    TreeOrder order = task == TOTALLING ? group_totals_order(pass->dominators) : (TreeOrder){0};
    turns_wait(&pass->added_up, 1);
    if (task == TOTALLING)
        group_totals_run(pass->job->classes, order, pass->weights, pass->job->store);
    else
        write_slice(pass, task - FIRST_SLICE);
}

void retained_run(const RetainedJob *job, Dominators *dominators) {
    // Where memory is short, the solver's arrays are freed before these are made.
    if (!pages_have_room((uint64_t)dominators->count * OVERLAP_BYTES_PER_NODE)) dominators_solve(dominators);
    Pass pass = {.job = job,
                 .dominators = dominators,
                 .weights = {pages_new(dominators->count, sizeof(uint64_t)),
                             32 - (unsigned)__builtin_clz(job->classes->count | 1)},
                 .objects = pages_new(dominators->count, sizeof(ObjectIndex)),
                 .dominator_writer = column_writer_create(job->store, COLUMN_DOMINATOR),
                 .retained_writer = column_writer_create(job->store, COLUMN_RETAINED)};
    scatter_objects(&pass);
    scatter_frames(&pass);
    workers_run(job->threads, FIRST_SLICE + count_slices(job), write_beside_totals, &pass);
    column_writer_finish(pass.dominator_writer);
    column_writer_finish(pass.retained_writer);
    pages_free(pass.weights.of);
    pages_free(pass.objects);
}
