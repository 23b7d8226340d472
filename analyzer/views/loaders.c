#include "analyzer/views/loaders.h"

#include "analyzer/heap/names.h"
#include "analyzer/queries/loaders.h"
#include "analyzer/views/holders.h"

enum {
    OTHER_CHAINS_SHOWN = 3,
    LEVELS_SHOWN = 20,
    // Each instance pins its class's loader, so the search takes time for each.
    MOST_INSTANCES_SEARCHED = 500000,
};

typedef struct {
    Query *query;
    ViewOptions options;
    LoaderTree *tree;
    Arena arena;
} View;

typedef struct {
    LoaderTotals loader;
    unsigned depth;
    bool is_rest; // it includes its descendants
} Row;

typedef ARRAY(Row) Rows;

// In reverse, so that the stack gives back the largest children and then the sums of the rest.
static void push_children(View *view, Rows *stack, const Row *parent) {
    uint64_t top = parent->depth < LEVELS_SHOWN || view->options.top == UINT64_MAX ? view->options.top : 0;
    Loaders shown = loader_tree_children(view->tree, parent->loader.object, (Page){0, top}, &view->arena),
            rest = loader_tree_rest(view->tree, parent->loader.object, top, WHOLE_ANSWER, &view->arena);
    for (size_t i = rest.count; i-- > 0;) ARRAY_PUSH(stack, (Row){rest.items[i], parent->depth + 1, true});
    for (size_t i = shown.count; i-- > 0;) ARRAY_PUSH(stack, (Row){shown.items[i], parent->depth + 1, false});
}

static void add_tree(View *view, DocNode *parent) {
    DocNode *table = DOC_TABLE(parent, "loaders", "", {"classes", "Classes"}, {"instances", "Instances"},
                               {"retained", "Retained"}, {"address", "Address"}, {NULL, "Loader"},
                               {"class", NULL}, {"count", NULL});
    Rows stack = {0};
    for (ARRAY_PUSH(&stack, (Row){.loader = loader_tree_boot(view->tree)}); stack.count > 0;) {
        Row row = stack.items[--stack.count];
        const LoaderTotals *loader = &row.loader;
        bool is_sum = loader->count > 1, is_boot = loader->object == NO_OBJECT;
        DOC_TREE_ROW(table, row.depth, doc_count(loader->classes), doc_count(loader->instances),
                     is_boot ? doc_null() : doc_bytes(loader->retained),
                     view_address(view->query->heap, is_sum ? NO_OBJECT : loader->object),
                     doc_name(is_sum ? arena_format(&view->arena, "%s more: %s",
                                                    text_count(loader->count).text, loader->name)
                                     : loader->name),
                     doc_name(is_boot ? NULL : loader->name), doc_count(loader->count));
        if (!row.is_rest) push_children(view, &stack, &row);
    }
    free(stack.items);
}

static void add_duplicates(View *view, DocNode *parent) {
    DuplicateClasses found =
        loaders_duplicates(view->query->heap, (Page){0, view->options.top}, &view->arena);
    doc_field(parent, "duplicate_count", NULL, doc_count(found.total));
    DocNode *table =
        DOC_TABLE(parent, "duplicates", found.total ? "Classes that several loaders define" : NULL,
                  {"copies", "Copies"}, {"instances", "Instances"}, {"class", "Class"});
    for (const DuplicateClass *klass = found.items; klass < found.items + found.count; klass++)
        DOC_ROW(table, doc_count(klass->copies), doc_count(klass->instances), doc_name(klass->name));
    view_rest(parent, found.count, found.total, "classes");
}

static void add_other_pins(View *view, DocNode *item, HolderSearch *search, const LoaderTotals *sum,
                           Chain chain) {
    bool in_full = view->options.top == UINT64_MAX;
    Holders holders = {.items = &(Holder){.owner = sum->name, .chain = chain}, .count = 1};
    if (in_full || sum->instances <= MOST_INSTANCES_SEARCHED) {
        Objects loaders = loader_tree_pinned(view->tree, sum);
        holders = holder_search_find(search, loaders.items, loaders.count, &view->arena);
        free(loaders.items);
    } else {
        doc_paragraph(item, NULL, "Its classes have %s instances, so only `--top 0` looks for other pins.",
                      text_count(sum->instances).text);
    }
    view_holders(item, view->query->heap, holders, in_full ? UINT64_MAX : OTHER_CHAINS_SHOWN, sum->name);
}

static void add_pins(View *view, DocNode *parent) {
    const Heap *heap = view->query->heap;
    Loaders sums = loader_tree_pins(view->tree, (Page){0, view->options.top}, &view->arena);
    Cuts cuts = {.query = view->query};
    HolderSearch *search = holder_search_create(
        &cuts, (HolderOptions){.most_holders = MOST_HOLDERS, .show_values = view->options.show_values});
    for (size_t i = 0; i < sums.count; i++) holder_search_expect(search, sums.items[i].object);
    DocNode *list = doc_list(parent, "pins", "What keeps them alive");
    for (const LoaderTotals *sum = sums.items; sum < sums.items + sums.count; sum++) {
        const char *class_name = heap_class(heap, sum->object)->name;
        Reachability level = heap_reachability(heap, sum->object);
        DocNode *item =
            doc_item(list, TONE_PLAIN, "%s holds %s %s with %s %s, %s", name_simple_member(sum->name),
                     text_count(sum->count).text, name_simple(class_name), text_count(sum->classes).text,
                     sum->classes == 1 ? "class" : "classes", text_bytes(sum->retained).text);
        doc_field(item, "owner", NULL, doc_name(sum->name));
        doc_field(item, "class", NULL, doc_name(class_name));
        doc_field(item, "count", NULL, doc_count(sum->count));
        doc_field(item, "classes", NULL, doc_count(sum->classes));
        doc_field(item, "retained", NULL, doc_bytes(sum->retained));
        doc_field(item, "reachability", level == REACH_STRONG ? NULL : "Reachability",
                  doc_text(REACHABILITY_NAMES[level]));
        Chain chain =
            chain_find(view->query, sum->object, COLUMN_HOLDER, view->options.show_values, &view->arena);
        view_chain(item, "chain", "", heap, chain);
        add_other_pins(view, item, search, sum, chain);
    }
    holder_search_destroy(search);
    cuts_destroy(&cuts);
    view_rest(parent, sums.count, sums.total, "owners");
}

void view_loaders(DocNode *parent, Query *query, ViewOptions options) {
    View view = {.query = query, .options = options, .tree = loader_tree_create(query)};
    doc_field(parent, "count", "Loaders", doc_count(loader_tree_count(view.tree)));
    add_tree(&view, parent);
    add_duplicates(&view, parent);
    add_pins(&view, parent);
    loader_tree_destroy(view.tree);
    arena_destroy(&view.arena);
}
