#include "analyzer/views/dominators.h"

#include "analyzer/heap/search.h"
#include "analyzer/queries/lists.h"
#include "analyzer/views/object.h"

typedef struct {
    ObjectIndex object;
    const char *via; // NULL if its dominator does not point to it
    unsigned depth;
    size_t first_child, child_count;
} Node;

typedef ARRAY(Node) Nodes;

static void add_children(Query *query, Nodes *nodes, size_t place, const ObjectIndex *children, size_t count,
                         unsigned depth, Arena *arena) {
    Node *parent = &nodes->items[place];
    ObjectIndex source = parent->object;
    parent->first_child = nodes->count;
    parent->child_count = count;
    const uint64_t *edges =
        source == NO_OBJECT ? NULL : search_edges_to(query, source, children, count, arena);
    for (size_t i = 0; i < count; i++) {
        const char *via = !edges                ? heap_root_kind(query->heap, children[i])
                          : edges[i] != NO_EDGE ? view_edge_name(query, source, edges[i], arena)
                                                : NULL;
        ARRAY_PUSH(nodes, (Node){.object = children[i], .via = via, .depth = depth});
    }
}

// Level by level, since one scan finds the children of many objects. Returns how many the first node has.
static uint64_t open_levels(Query *query, TreePart part, Nodes *nodes, Arena *arena) {
    const Heap *heap = query->heap;
    ObjectPage top = list_dominated(query, part.top_object, part.page);
    add_children(query, nodes, 0, top.items, top.count, 0, arena);
    ARRAY(size_t) places = {0};
    Objects objects = {0};
    for (size_t first = 1, depth = 1;
         depth < part.depth && first < nodes->count && nodes->count <= heap->object_count; depth++) {
        places.count = objects.count = 0;
        for (; first < nodes->count; first++) {
            ObjectIndex object = nodes->items[first].object;
            uint64_t retained = heap_get(heap, COLUMN_RETAINED, object);
            if (retained == heap_get(heap, COLUMN_SHALLOW, object) || retained < part.least_retained)
                continue;
            ARRAY_PUSH(&places, first);
            ARRAY_PUSH(&objects, object);
        }
        Dominated *found = objects.count
                               ? search_dominated(query, objects.items, objects.count, part.page.count, arena)
                               : NULL;
        for (size_t i = 0; i < objects.count; i++) {
            add_children(query, nodes, places.items[i], found[i].largest.items, found[i].largest.count,
                         (unsigned)depth, arena);
            free(found[i].largest.items);
        }
    }
    free(places.items);
    free(objects.items);
    return top.total;
}

static void add_row(DocNode *table, const Heap *heap, const Node *node, Arena *arena) {
    ObjectIndex object = node->object;
    uint64_t retained = heap_get(heap, COLUMN_RETAINED, object);
    DOC_TREE_ROW(table, node->depth, view_address(heap, object),
                 doc_bytes(heap_get(heap, COLUMN_SHALLOW, object)), doc_bytes(retained),
                 view_share(heap, retained), doc_name(view_object_name(heap, object, arena)),
                 doc_name(heap_class(heap, object)->name),
                 doc_name(heap_is_class(heap, object) ? heap->classes.items[object].name : NULL),
                 node->via ? doc_name(node->via) : doc_blank());
}

DocNode *view_dominators(DocNode *parent, Query *query, TreePart part) {
    Arena arena = {0};
    Nodes nodes = {0};
    ARRAY_PUSH(&nodes, (Node){.object = part.top_object});
    uint64_t count = open_levels(query, part, &nodes, &arena);
    doc_field(parent, "count", NULL, doc_count(count));
    DocNode *table =
        DOC_TABLE(parent, "rows", count ? "" : NULL, {"address", "Address"}, {"shallow", "Shallow"},
                  {"retained", "Retained"}, {NULL, "Share"}, {NULL, "Object"}, {"class", NULL},
                  {"class_object_of", NULL}, {"via", "Field"});
    ARRAY(size_t) stack = {0};
    for (ARRAY_PUSH(&stack, 0); stack.count > 0;) {
        size_t place = stack.items[--stack.count];
        const Node *node = &nodes.items[place];
        if (place > 0) add_row(table, query->heap, node, &arena);
        for (size_t i = node->child_count; i-- > 0;) ARRAY_PUSH(&stack, node->first_child + i);
    }
    if (count == 0) doc_paragraph(parent, NULL, "It retains nothing but itself.");
    if (part.least_retained == 0) view_rest(parent, page_end(part.page), count, "objects");
    free(stack.items);
    free(nodes.items);
    arena_destroy(&arena);
    return table;
}
