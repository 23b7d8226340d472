#include "analyzer/graph/graph.h"

#include "analyzer/store/column_writer.h"
#include "analyzer/store/packing.h"
#include "base/pages.h"

Graph graph_create(uint32_t object_count, uint64_t most_nodes, uint64_t most_edges) {
    return (Graph){.object_count = object_count,
                   .node_count = object_count,
                   .first_edges = pages_new_in_order(most_nodes + 1, sizeof(uint32_t)),
                   .targets = pages_new_in_order(most_edges, sizeof(ObjectIndex)),
                   .labels = pages_new_in_order(most_edges, sizeof(Label))};
}

static int compare_edges(const void *left, const void *right) {
    return COMPARE(((const FormerTarget *)left)->edge, ((const FormerTarget *)right)->edge);
}

void graph_save(Graph *graph, Store *store) {
    ColumnWriter *writer = column_writer_create(store, COLUMN_FIRST_EDGE);
    uint64_t values[CHUNK_VALUES], edge_count = graph_edges(graph, graph->object_count - 1).end, done = 0;
    for (uint64_t first = 0; first < graph->object_count; first += CHUNK_VALUES) {
        size_t count = MIN(CHUNK_VALUES, graph->object_count - first);
        for (size_t i = 0; i < count; i++) values[i] = graph_edges(graph, (uint32_t)(first + i)).first;
        column_writer_append(writer, values, sizeof *values, count);
    }
    column_writer_append(writer, &edge_count, sizeof edge_count, 1);
    column_writer_finish(writer);

    writer = column_writer_create(store, COLUMN_TARGET);
    ARRAY_SORT(&graph->redirected, compare_edges);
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
    free(graph->redirected.items);
    *graph = (Graph){.object_count = graph->object_count, .node_count = graph->node_count};
}
