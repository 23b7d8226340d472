#include "analyzer/views/dominators.h"

#include "analyzer/heap/search.h"

typedef struct {
    ObjectIndex object;
    unsigned depth;
    size_t first_child, child_count;
} Node;

typedef ARRAY(Node) Nodes;

// Level by level, since one scan finds the children of many objects. Returns how many the first node has.
static uint64_t open_levels(Query *query, TreePart part, Nodes *nodes, Arena *arena) {
    const Heap *heap = query->heap;
    uint64_t top_count = 0;
    ARRAY(size_t) places = {0};
    Objects objects = {0};
    for (size_t first = 0, depth = 0;
         depth < part.depth && first < nodes->count && nodes->count <= heap->object_count; depth++) {
        places.count = objects.count = 0;
        for (; first < nodes->count; first++) {
            ObjectIndex object = nodes->items[first].object;
            uint64_t retained = heap_get(heap, COLUMN_RETAINED, object);
            if (first > 0 &&
                (retained == heap_get(heap, COLUMN_SHALLOW, object) || retained < part.least_retained))
                continue;
            ARRAY_PUSH(&places, first);
            ARRAY_PUSH(&objects, object);
        }
        Dominated *found =
            objects.count ? search_dominated(query, objects.items, objects.count, part.width, arena) : NULL;
        for (size_t i = 0; i < objects.count; i++) {
            if (depth == 0) top_count = found[i].count;
            nodes->items[places.items[i]].first_child = nodes->count;
            nodes->items[places.items[i]].child_count = found[i].largest.count;
            for (size_t k = 0; k < found[i].largest.count; k++)
                ARRAY_PUSH(nodes, (Node){found[i].largest.items[k], (unsigned)depth, 0, 0});
            free(found[i].largest.items);
        }
    }
    free(places.items);
    free(objects.items);
    return top_count;
}

static void add_row(DocNode *table, const Heap *heap, const Node *node, Arena *arena) {
    ObjectIndex object = node->object;
    uint64_t retained = heap_get(heap, COLUMN_RETAINED, object);
    DOC_TREE_ROW(table, node->depth, view_address(heap, object),
                 doc_bytes(heap_get(heap, COLUMN_SHALLOW, object)), doc_bytes(retained),
                 view_share(heap, retained), doc_name(view_object_name(heap, object, arena)),
                 doc_name(heap_class(heap, object)->name),
                 doc_name(heap_is_class(heap, object) ? heap->classes.items[object].name : NULL));
}

DocNode *view_dominators(DocNode *parent, Query *query, TreePart part) {
    Arena arena = {0};
    Nodes nodes = {0};
    ARRAY_PUSH(&nodes, (Node){.object = part.top_object});
    uint64_t count = open_levels(query, part, &nodes, &arena);
    doc_field(parent, "count", NULL, doc_count(count));
    DocNode *table = DOC_TABLE(parent, "rows", count ? "" : NULL, {"address", "Address"},
                               {"shallow", "Shallow"}, {"retained", "Retained"}, {NULL, "Share"},
                               {NULL, "Object"}, {"class", NULL}, {"class_object_of", NULL});
    ARRAY(size_t) stack = {0};
    for (ARRAY_PUSH(&stack, 0); stack.count > 0;) {
        size_t place = stack.items[--stack.count];
        const Node *node = &nodes.items[place];
        if (place > 0) add_row(table, query->heap, node, &arena);
        for (size_t i = node->child_count; i-- > 0;) ARRAY_PUSH(&stack, node->first_child + i);
    }
    if (count == 0) doc_paragraph(parent, NULL, "It retains nothing but itself.");
    if (part.least_retained == 0) view_rest(parent, part.width, count, "objects");
    free(stack.items);
    free(nodes.items);
    arena_destroy(&arena);
    return table;
}
