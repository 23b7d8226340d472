#include "analyzer/graph/graph.h"

#include "base/pages.h"

Graph graph_create(uint32_t object_count, uint64_t most_nodes, uint64_t most_edges) {
    return (Graph){.object_count = object_count,
                   .node_count = object_count,
                   .first_edges = pages_new(most_nodes + 1, sizeof(uint32_t)),
                   .targets = pages_new(most_edges, sizeof(ObjectIndex)),
                   .labels = pages_new(most_edges, sizeof(Label))};
}

void graph_destroy(Graph *graph) {
    PAGES_DROP(graph->first_edges);
    PAGES_DROP(graph->targets);
    PAGES_DROP(graph->labels);
    free(graph->wraps.items);
    graph->wraps = (ObjectList){0};
}
