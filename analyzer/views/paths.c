#include "analyzer/views/paths.h"

#include "analyzer/heap/names.h"
#include "analyzer/ownership/holdings.h"

static uint64_t chain_length(const Heap *heap, ObjectIndex object, ColumnId column) {
    uint64_t length = 0;
    while ((object = heap_above(heap, column, object)) != NO_OBJECT && length < heap->object_count) length++;
    return length;
}

void view_path(DocNode *parent, Query *query, ObjectIndex object, ViewOptions options) {
    const Heap *heap = query->heap;
    Arena arena = {0};
    Reachability level = heap_reachability(heap, object);
    doc_field(parent, "address", NULL, view_address(heap, object));
    doc_field(parent, "class", NULL, doc_name(heap_class(heap, object)->name));
    doc_field(parent, "reachability", NULL, doc_text(REACHABILITY_NAMES[level]));
    if (level == REACH_NONE)
        doc_paragraph(parent, NULL,
                      "No GC root reaches it: it is garbage, or only the VM's own structures hold it.");
    if (level != REACH_NONE && level != REACH_STRONG)
        doc_paragraph(parent, NULL, "No strong chain reaches it. A %s reference holds it.",
                      REACHABILITY_NAMES[level]);
    Chain owned = chain_find(query, object, COLUMN_HOLDER, options.show_values, &arena);
    bool has_shorter = chain_length(heap, object, COLUMN_NEAREST) < owned.length;
    Chain shortest =
        has_shorter ? chain_find(query, object, COLUMN_NEAREST, options.show_values, &arena) : owned;
    doc_field(parent, "length", NULL, doc_count(shortest.length));
    view_chain(parent, "chain", has_shorter ? "The shortest chain" : "", heap, shortest);
    if (has_shorter)
        view_chain(parent, "owner_chain", "A longer chain, from an owner that lasts longer", heap, owned);
    arena_destroy(&arena);
}

typedef struct {
    DocNode *table;
    const Holdings *holdings;
    uint64_t *instances; // by holding, at or under it
    uint64_t width;
    Arena *arena;
} Tree;

// It recurses as deep as the holdings tree, whose depth is limited.
static void add_rows(const Tree *tree, uint32_t parent, unsigned depth) {
    const Holding *items = tree->holdings->items;
    // Instances whose chains are too rare to have holdings are among the others.
    uint64_t shown = 0, other_instances = parent ? 0 : items[0].others,
             other_bytes = parent ? 0 : items[0].own[MEASURE_BYTES];
    for (uint32_t at = items[parent].first_child; at; at = items[at].next_sibling) {
        const Holding *holding = &items[at];
        if (tree->instances[at] == 0) continue;
        if (shown++ >= tree->width) {
            other_instances += tree->instances[at];
            other_bytes += holding->total[MEASURE_BYTES];
            continue;
        }
        const char *via = link_text(holding->link, tree->arena);
        const char *text = holding->link.kind == LINK_CLASS_ROOT
                               ? via
                               : arena_format(tree->arena, "%s: %s", via, name_simple(holding->class_name));
        DOC_TREE_ROW(tree->table, depth, doc_count(tree->instances[at]),
                     doc_bytes(holding->total[MEASURE_BYTES]), doc_name(text), doc_name(via),
                     doc_name(holding->class_name));
        add_rows(tree, at, depth + 1);
    }
    if (other_instances > 0) {
        const char *text = "other chains";
        DOC_TREE_ROW(tree->table, depth, doc_count(other_instances), doc_bytes(other_bytes), doc_text(text),
                     doc_text(text), doc_null());
    }
}

void view_class_paths(DocNode *parent, Query *query, const bool *is_chosen, ViewOptions options) {
    Arena arena = {0};
    Holdings holdings = holdings_narrow(query->heap, is_chosen, &arena);
    if (holdings.count == 0) holdings = holdings_of_classes(query, is_chosen, &arena);
    Tree tree = {.holdings = &holdings,
                 .instances = arena_new(&arena, holdings.count, sizeof(uint64_t)),
                 .width = options.top,
                 .arena = &arena};
    for (uint32_t i = holdings.count; i-- > 0;) {
        tree.instances[i] += holdings.items[i].objects + holdings.items[i].others;
        if (i > 0) tree.instances[holdings.items[i].parent] += tree.instances[i];
    }
    doc_field(parent, "instances", "Reachable instances", doc_count(tree.instances[0]));
    tree.table = DOC_TABLE(parent, "rows", tree.instances[0] ? "" : NULL, {"instances", "Instances"},
                           {"shallow", "Shallow"}, {NULL, "Held through"}, {"via", NULL}, {"class", NULL});
    add_rows(&tree, 0, 0);
    arena_destroy(&arena);
}
