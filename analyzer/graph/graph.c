#include "analyzer/graph/graph.h"

#include "analyzer/store/column_writer.h"
#include "base/bits.h"
#include "base/pages.h"

#include <string.h>

Graph graph_create(uint32_t object_count, uint64_t most_nodes, uint64_t most_edges) {
    return (Graph){.object_count = object_count,
                   .node_count = object_count,
                   .first_edges = pages_new_in_order(most_nodes + 1, sizeof(uint32_t)),
                   .targets = pages_new_in_order(most_edges, sizeof(ObjectIndex)),
                   .kind_blocks = pages_new(most_edges / KIND_BLOCK_EDGES + 1, sizeof(uint32_t)),
                   .arrays = pages_new(bits_words(object_count), sizeof(uint64_t))};
}

void graph_set_edge_kind(Graph *graph, uint64_t edge, Slot slot) {
    uint32_t *place = &graph->kind_blocks[edge / KIND_BLOCK_EDGES];
    if (!*place) {
        KindBlock plain;
        memset(plain.of, SLOT_FIRST, sizeof plain.of);
        LONG_ARRAY_PUSH(&graph->kinds, plain);
        *place = (uint32_t)graph->kinds.count;
    }
    graph->kinds.items[*place - 1].of[edge % KIND_BLOCK_EDGES] = (uint8_t)slot;
}

void graph_drop_kinds(Graph *graph) {
    PAGES_DROP(graph->kind_blocks);
    PAGES_DROP(graph->kinds.items);
}

static int compare_edges(const void *left, const void *right) {
    return COMPARE(((const FormerTarget *)left)->edge, ((const FormerTarget *)right)->edge);
}

void graph_save_targets(Graph *graph, Store *store) {
    ColumnWriter *writer = column_writer_create(store, COLUMN_TARGET);
    uint64_t done = 0;
    LONG_ARRAY_SORT(&graph->redirected, compare_edges);
    for (size_t i = 0; i < graph->redirected.count; i++) {
        FormerTarget former = graph->redirected.items[i];
        column_writer_append(writer, graph->targets + done, sizeof *graph->targets, former.edge - done);
        column_writer_append(writer, &former.target, sizeof former.target, 1);
        done = former.edge + 1;
    }
    column_writer_append(writer, graph->targets + done, sizeof *graph->targets,
                         graph->object_edge_count - done);
    column_writer_finish(writer);
    PAGES_DROP(graph->redirected.items);
}

void graph_destroy(Graph *graph) {
    pages_free(graph->first_edges);
    pages_free(graph->targets);
    graph_drop_kinds(graph);
    pages_free(graph->arrays);
    free(graph->wraps.items);
    pages_free(graph->redirected.items);
    *graph = (Graph){.object_count = graph->object_count, .node_count = graph->node_count};
}
