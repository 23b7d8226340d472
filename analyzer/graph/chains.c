#include "analyzer/graph/chains.h"

#include "analyzer/store/column_writer.h"
#include "base/pages.h"
#include "base/workers.h"

enum { TASK_SOURCES = 1 << 16 };

typedef struct {
    const Graph *graph;
    // For each object, itself XOR the step before it. So 0 is no step, and two chains combine by XOR.
    ObjectIndex *steps;
    Label *labels; // filled in place of the steps
    const uint64_t *taken, *ignored;
} Pass;

// A search takes one edge to an object, so no two tasks write to the same place.
static void scatter_edges(void *context, size_t task, unsigned worker) {
    (void)worker;
    const Pass pass = *(const Pass *)context;
    const Graph graph = *pass.graph;
    ObjectIndex source = (ObjectIndex)(task * TASK_SOURCES);
    uint64_t first = graph_edges(&graph, source).first, source_end = graph_edges(&graph, source).end;
    uint64_t end = graph_edges(&graph, source + MIN(TASK_SOURCES, graph.object_count - source) - 1).end;
    for (uint64_t word = first / 64; word * 64 < end; word++) {
        uint64_t bits = pass.taken[word] & ~(pass.ignored ? pass.ignored[word] : 0);
        if (word == first / 64) bits &= UINT64_MAX << first % 64;
        for (; bits; bits &= bits - 1) {
            uint64_t edge = word * 64 + (uint64_t)__builtin_ctzll(bits);
            if (edge >= end) return;
            ObjectIndex target = graph.targets[edge];
            if (pass.labels) {
                pass.labels[target] = graph.labels[edge];
                continue;
            }
            while (source_end <= edge) source_end = graph_edges(&graph, ++source).end;
            pass.steps[target] ^= source ^ target;
        }
    }
}

// Leaves out the edges that `other`, if there is one, takes too.
static void scatter(Pass *pass, const Chains *chains, const Chains *other, unsigned threads) {
    pass->taken = chains->edges;
    pass->ignored = other ? other->edges : NULL;
    workers_run(threads, (pass->graph->object_count + (size_t)TASK_SOURCES - 1) / TASK_SOURCES, scatter_edges,
                pass);
    _Static_assert(SLOT_LOCAL == 0, "a local's label is not set");
    for (size_t i = 0; pass->steps && i < chains->locals.count; i++) {
        LocalStep step = chains->locals.items[i];
        pass->steps[step.object] ^= step.thread ^ step.object;
    }
}

static void read_labels(void *context, uint64_t first, size_t count, uint64_t *restrict values) {
    const Label *labels = ((const Pass *)context)->labels + first;
    for (size_t i = 0; i < count; i++) values[i] = labels[i];
}

static void take_holders(void *context, uint64_t first, size_t count, uint64_t *restrict values) {
    ObjectIndex *steps = ((const Pass *)context)->steps + first;
    for (size_t i = 0; i < count; i++) {
        values[i] = steps[i] ^ (first + i);
        steps[i] = 0;
    }
}

static void read_steps(void *context, uint64_t first, size_t count, uint64_t *restrict values) {
    const ObjectIndex *steps = ((const Pass *)context)->steps + first;
    for (size_t i = 0; i < count; i++) values[i] = steps[i];
}

void chains_save(const Chains *owners, const Chains *shortest, const Graph *graph, Store *store,
                 unsigned threads) {
    uint32_t count = graph->object_count;
    Pass pass = {.graph = graph, .labels = pages_new(count, sizeof(Label))};
    scatter(&pass, owners, NULL, threads);
    column_write_computed(store, COLUMN_HOLDER_LABEL, count, threads, read_labels, &pass);
    PAGES_DROP(pass.labels);

    pass.steps = pages_new(count, sizeof(ObjectIndex));
    scatter(&pass, owners, NULL, threads);
    column_write_computed(store, COLUMN_HOLDER, count, threads, take_holders, &pass);
    scatter(&pass, owners, shortest, threads);
    scatter(&pass, shortest, owners, threads);
    column_write_computed(store, COLUMN_NEAREST, count, threads, read_steps, &pass);
    pages_free(pass.steps);
}

void chains_destroy(Chains *chains) {
    pages_free(chains->edges);
    pages_free(chains->locals.items);
    *chains = (Chains){0};
}
