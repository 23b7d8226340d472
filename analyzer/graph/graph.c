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

void graph_save(const Graph *graph, Store *store) {
    assert(graph->node_count == graph->object_count);
    Graph copy = *graph;
    column_write_computed(store, COLUMN_FIRST_EDGE, graph->object_count + (uint64_t)1, 1, read_first_edges,
                          &copy);
    column_write(store, COLUMN_TARGET, graph->targets, sizeof *graph->targets, graph->edge_count);
}

void graph_destroy(Graph *graph) {
    pages_free(graph->first_edges);
    pages_free(graph->targets);
    pages_free(graph->labels);
    free(graph->wraps.items);
    *graph = (Graph){.object_count = graph->object_count, .node_count = graph->node_count};
}
