#include "analyzer/graph/graph.h"

#include "analyzer/store/column_writer.h"
#include "base/pages.h"

Graph graph_create(uint32_t object_count, uint64_t most_nodes, uint64_t most_edges) {
    return (Graph){.object_count = object_count,
                   .node_count = object_count,
                   .first_edges = pages_new_in_order(most_nodes + 1, sizeof(uint32_t)),
                   .targets = pages_new_in_order(most_edges, sizeof(ObjectIndex)),
                   .labels = pages_new_in_order(most_edges, sizeof(Label))};
}

static void read_first_edges(void *context, uint64_t first, size_t count, uint64_t *restrict values) {
    const Graph graph = *(const Graph *)context;
    for (size_t i = 0; i < count; i++) values[i] = graph_first_edge(&graph, (uint32_t)(first + i));
}

void graph_save_first_edges(Graph *graph, Store *store, unsigned threads) {
    column_write_computed(store, COLUMN_FIRST_EDGE, graph->object_count + (uint64_t)1, threads,
                          read_first_edges, graph);
}

static int compare_edges(const void *left, const void *right) {
    return COMPARE(((const FormerTarget *)left)->edge, ((const FormerTarget *)right)->edge);
}

void graph_save_targets(Graph *graph, uint64_t edge_count, Store *store) {
    ColumnWriter *writer = column_writer_create(store, COLUMN_TARGET);
    uint64_t done = 0;
    LONG_ARRAY_SORT(&graph->redirected, compare_edges);
    for (size_t i = 0; i < graph->redirected.count; i++) {
        FormerTarget former = graph->redirected.items[i];
        column_writer_append(writer, graph->targets + done, sizeof *graph->targets, former.edge - done);
        column_writer_append(writer, &former.target, sizeof former.target, 1);
        done = former.edge + 1;
    }
    column_writer_append(writer, graph->targets + done, sizeof *graph->targets, edge_count - done);
    column_writer_finish(writer);
}

void graph_destroy(Graph *graph) {
    pages_free(graph->first_edges);
    pages_free(graph->targets);
    pages_free(graph->labels);
    free(graph->wraps.items);
    pages_free(graph->redirected.items);
    *graph = (Graph){.object_count = graph->object_count, .node_count = graph->node_count};
}
