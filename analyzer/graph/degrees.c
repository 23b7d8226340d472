#include "analyzer/graph/degrees.h"

#include "analyzer/store/column_writer.h"
#include "base/wide.h"
#include "base/workers.h"

enum { TASK_NODES = 1 << 18 };

typedef struct {
    const Graph *graph;
    Degrees degrees;
    ObjectList *high; // by task
} Pass;

// The last node in the range whose edges start no later than `edge`.
static uint32_t find_source(const Graph *graph, uint32_t low, uint32_t end, uint64_t edge) {
    while (end - low > 1) {
        uint32_t middle = low + (end - low) / 2;
        if (graph_first_edge(graph, middle) <= edge)
            low = middle;
        else
            end = middle;
    }
    return low;
}

WIDE static void count_edges(void *context, size_t task, unsigned worker) {
    (void)worker;
    const Pass *pass = context;
    const Graph graph = *pass->graph;
    uint32_t first = (uint32_t)(task * TASK_NODES), end = first + MIN(TASK_NODES, graph.node_count - first);
    uint8_t *restrict of = pass->degrees.of;
    for (size_t node = first; node < end; node++)
        of[node] = (uint8_t)MIN(graph.first_edges[node + 1] - graph.first_edges[node], UINT8_MAX);
    for (const uint8_t *at = of + first; (at = memchr(at, UINT8_MAX, (size_t)(of + end - at))); at++)
        ARRAY_PUSH(&pass->high[task], (uint32_t)(at - of));
    for (uint64_t stretch = stretch_count(graph_first_edge(&graph, first));
         stretch < stretch_count(graph_first_edge(&graph, end)); stretch++) {
        uint32_t source = find_source(&graph, first, end, stretch * STRETCH_EDGES);
        pass->degrees.starts[stretch] =
            (StretchStart){source, (uint32_t)(graph_edges(&graph, source).end - stretch * STRETCH_EDGES)};
    }
}

Degrees degrees_create(const Graph *graph, unsigned threads) {
    size_t tasks = (graph->node_count + (size_t)TASK_NODES - 1) / TASK_NODES;
    Pass pass = {.graph = graph,
                 .degrees = {.of = pages_new(graph->node_count, 1),
                             .starts = pages_new(stretch_count(graph->edge_count), sizeof(StretchStart)),
                             .edge_count = graph->edge_count},
                 .high = memory_new(tasks, sizeof(ObjectList))};
    workers_run(threads, tasks, count_edges, &pass);
    for (const ObjectList *high = pass.high; high < pass.high + tasks; high++) {
        for (size_t i = 0; i < high->count; i++)
            map_put(&pass.degrees.high, high->items[i], graph_degree(graph, high->items[i]));
        free(high->items);
    }
    free(pass.high);
    return pass.degrees;
}

void degrees_destroy(Degrees *degrees) {
    pages_free(degrees->of);
    map_destroy(&degrees->high);
    pages_free(degrees->starts);
    *degrees = (Degrees){0};
}

// Each node writes a fixed number of places, and the next overwrites those that were too many. A loop of the
// right length would be mispredicted.
WIDE void degrees_list_sources(const Degrees *degrees, uint64_t stretch, Sources *sources) {
    const Degrees copy = *degrees;
    size_t count = MIN(STRETCH_EDGES, copy.edge_count - stretch * STRETCH_EDGES);
    uint32_t node = copy.starts[stretch].source, degree = copy.starts[stretch].left;
    for (size_t at = 0;; degree = degrees_get(&copy, ++node)) {
        for (size_t i = 0; i < SOURCES_AT_ONCE; i++) sources->of[at + i] = node;
        if (__builtin_expect(degree > SOURCES_AT_ONCE, 0))
            for (size_t i = at + SOURCES_AT_ONCE; i < MIN(at + degree, count); i++) sources->of[i] = node;
        if ((at += degree) >= count) return;
    }
}

void degrees_save_first_edges(const Degrees *degrees, uint32_t object_count, Store *store) {
    ColumnWriter *writer = column_writer_create(store, COLUMN_FIRST_EDGE);
    const Degrees copy = *degrees;
    uint64_t values[CHUNK_VALUES], edge = 0;
    for (uint64_t first = 0; first < object_count; first += CHUNK_VALUES) {
        size_t count = MIN(CHUNK_VALUES, object_count - first);
        for (size_t i = 0; i < count; i++) {
            values[i] = edge;
            edge += degrees_get(&copy, (uint32_t)(first + i));
        }
        column_writer_append(writer, values, sizeof *values, count);
    }
    column_writer_append(writer, &edge, sizeof edge, 1);
    column_writer_finish(writer);
}
