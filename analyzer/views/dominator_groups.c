#include "analyzer/views/dominator_groups.h"

#include "analyzer/heap/dominator_groups.h"

enum { SMALLEST_PARTS = 2000 };

typedef struct {
    DominatorGroup group;
    uint32_t number;
} Row;

typedef struct {
    const Heap *heap;
    DocNode *table;
    ARRAY(Row) rows; // the largest first
    uint64_t depth, width;
    Arena arena;
} Tree;

static int compare_rows(const void *left_item, const void *right_item) {
    const Row *left = left_item, *right = right_item;
    return left->group.retained != right->group.retained
               ? COMPARE(right->group.retained, left->group.retained)
               : COMPARE(left->number, right->number);
}

// It recurses as deep as the groups, whose depth is limited.
static void add_rows(Tree *tree, uint32_t parent, unsigned depth) {
    const Heap *heap = tree->heap;
    uint64_t shown = 0;
    for (size_t i = 0; i < tree->rows.count && shown < tree->width && depth < tree->depth; i++) {
        const DominatorGroup *group = &tree->rows.items[i].group;
        if (group->parent != parent) continue;
        shown++;
        const char *class_name = heap_class(heap, group->example)->name;
        const char *name = group->objects == 1 ? view_object_name(heap, group->example, &tree->arena)
                                               : arena_format(&tree->arena, "%s × %s", class_name,
                                                              text_count(group->objects).text);
        DOC_TREE_ROW(tree->table, depth, view_address(heap, group->example), doc_count(group->objects),
                     doc_bytes(group->shallow), doc_bytes(group->retained), view_share(heap, group->retained),
                     doc_name(name), doc_name(class_name));
        add_rows(tree, tree->rows.items[i].number, depth + 1);
    }
}

void view_dominator_groups(DocNode *parent, Query *query, uint64_t depth, uint64_t width) {
    DominatorGroups groups = dominator_groups_find(query);
    Tree tree = {query->heap,
                 DOC_TABLE(parent, "rows", "", {"address", "Largest"}, {"objects", NULL},
                           {"shallow", "Shallow"}, {"retained", "Retained"}, {NULL, "Share"},
                           {NULL, "Objects"}, {"class", NULL}),
                 .depth = depth, .width = width};
    for (uint32_t i = 1; i < groups.count; i++)
        if (groups.items[i].retained > summary_bytes(&query->heap->summary) / SMALLEST_PARTS)
            ARRAY_PUSH(&tree.rows, (Row){groups.items[i], i});
    ARRAY_SORT(&tree.rows, compare_rows);
    add_rows(&tree, 0, 0);
    doc_treemap(tree.table, "retained");
    free(tree.rows.items);
    free(groups.items);
    arena_destroy(&tree.arena);
}
