#include "analyzer/graph/retained.h"

#include "analyzer/graph/group_totals.h"
#include "analyzer/store/column.h"
#include "analyzer/store/column_writer.h"
#include "base/pages.h"
#include "base/turns.h"
#include "base/workers.h"

enum { CHUNKS_PER_TASK = 16 };

// The arrays are indexed by depth-first number, where a node always comes after its dominator.
typedef struct {
    const RetainedJob *job;
    const Dominators *dominators;
    Column class_column, shallow_column, reachability_column;
    uint64_t *retained;
    ClassIndex *classes;
    ObjectIndex *objects; // a frame has its thread here
    struct Tally *tallies;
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
    for (size_t i = 0; i < count; i++) {
        uint32_t number = numbers[i];
        Amount *amount = &tally->by_class[classes[i]][number == 0];
        amount->objects++;
        amount->bytes += sizes[i];
        if (number == 0) continue;
        pass->retained[number] = sizes[i];
        pass->classes[number] = (ClassIndex)classes[i];
        pass->objects[number] = (ObjectIndex)(chunk * CHUNK_VALUES + i);
    }
    if (!column_may_hold(&pass->reachability_column, chunk, REACH_SOFT, REACH_NONE)) return;
    column_read(&pass->reachability_column, chunk, levels);
    for (size_t i = 0; i < count; i++) {
        tally->not_strong[levels[i]].objects++;
        tally->not_strong[levels[i]].bytes += sizes[i];
    }
}

static void scatter_chunks(void *context, size_t task, unsigned worker) {
    Pass *pass = context;
    for (uint64_t chunk = task * CHUNKS_PER_TASK;
         chunk < MIN((task + 1) * CHUNKS_PER_TASK, pass->class_column.chunk_count); chunk++)
        scatter_chunk(pass, &pass->tallies[worker], chunk);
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
    workers_run(job->threads, pass->class_column.chunk_count / CHUNKS_PER_TASK + 1, scatter_chunks, pass);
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
            pass->classes[number] = pass->job->classes->count;
        }
    }
}

static void write_dominators(Pass *pass) {
    const Dominators *dominators = pass->dominators;
    ColumnWriter *writer = column_writer_create(pass->job->store, COLUMN_DOMINATOR);
    uint64_t values[CHUNK_VALUES], top_count = 0;
    for (uint64_t first = 0; first < pass->job->object_count; first += CHUNK_VALUES) {
        size_t count = MIN(CHUNK_VALUES, pass->job->object_count - first);
        for (size_t i = 0; i < count; i++) {
            uint32_t number = dominators->numbers[first + i], above = dominators->above[number];
            values[i] = above ? pass->objects[above] : first + i;
            top_count += number && !above;
        }
        column_writer_append(writer, values, sizeof *values, count);
    }
    column_writer_finish(writer);
    pass->job->summary->top_dominators = top_count;
}

static void write_retained(Pass *pass) {
    ColumnWriter *writer = column_writer_create(pass->job->store, COLUMN_RETAINED);
    uint64_t values[CHUNK_VALUES];
    for (uint64_t first = 0; first < pass->job->object_count; first += CHUNK_VALUES) {
        size_t count = MIN(CHUNK_VALUES, pass->job->object_count - first);
        for (size_t i = 0; i < count; i++) values[i] = pass->retained[pass->dominators->numbers[first + i]];
        column_writer_append(writer, values, sizeof *values, count);
    }
    column_writer_finish(writer);
}

static void add_up(Pass *pass) {
    const uint32_t *above = pass->dominators->above;
    for (uint32_t number = pass->dominators->count - 1; number > 0; number--)
        pass->retained[above[number]] += pass->retained[number];
    // Unreachable objects share the virtual root's number.
    pass->retained[0] = 0;
    for (size_t i = 0; i < pass->job->stacks->frames.count; i++)
        pass->job->stacks->frames.items[i].retained = pass->retained[frame_number(pass, i)];
}

static void total_beside_columns(void *context, size_t task, unsigned worker) {
    (void)worker;
    Pass *pass = context;
    if (task == 0) {
        add_up(pass);
        turns_pass(&pass->added_up);
        group_totals_run(pass->job->classes, pass->dominators, pass->classes, pass->retained,
                         pass->job->store);
    } else {
        write_dominators(pass);
        PAGES_DROP(pass->objects);
        turns_wait(&pass->added_up, task);
        write_retained(pass);
    }
}

void retained_run(const RetainedJob *job, const Dominators *dominators) {
    Pass pass = {.job = job,
                 .dominators = dominators,
                 .retained = pages_new(dominators->count, sizeof(uint64_t)),
                 .classes = pages_new(dominators->count, sizeof(ClassIndex)),
                 .objects = pages_new(dominators->count, sizeof(ObjectIndex))};
    scatter_objects(&pass);
    scatter_frames(&pass);
    workers_run(job->threads, 2, total_beside_columns, &pass);
    pages_free(pass.retained);
    pages_free(pass.classes);
}
