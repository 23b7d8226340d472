#include "analyzer/views/histogram.h"

#include <string.h>

typedef struct {
    const char *name;
    ObjectIndex loader;
    Totals totals;
    uint32_t classes;
} Row;

typedef ARRAY(Row) Rows;

static int compare_rows(const void *left_item, const void *right_item) {
    const Row *left = left_item, *right = right_item;
    if (left->totals.shallow != right->totals.shallow)
        return COMPARE(right->totals.shallow, left->totals.shallow);
    int by_name = strcmp(left->name, right->name);
    return by_name ? by_name : COMPARE(left->loader, right->loader);
}

static uint64_t group_key(const Class *klass, HistogramGrouping grouping, Arena *arena) {
    if (grouping == HISTOGRAM_BY_LOADER) return klass->loader;
    return map_text_key(arena_text_of(arena, klass->name, class_name_package_length(klass->name)));
}

static Rows load_groups(const Heap *heap, HistogramGrouping grouping, const bool *is_chosen, Arena *arena) {
    Map class_counts = {0};
    for (ClassIndex i = 0; i < heap->classes.count; i++)
        if (!is_chosen || is_chosen[i])
            map_add(&class_counts, group_key(&heap->classes.items[i], grouping, arena), 1);
    Rows rows = {0};
    bool by_loader = grouping == HISTOGRAM_BY_LOADER;
    sqlite3_stmt *stored = store_select(
        heap->store, by_loader ? "SELECT loader, instances, shallow, retained FROM loader_totals"
                               : "SELECT name, instances, shallow, retained FROM package_totals");
    while (store_next(heap->store, stored)) {
        Row row = {.loader = by_loader ? store_index(stored, 0, heap->object_count) : NO_OBJECT,
                   .totals = {store_number(stored, 1), store_number(stored, 2), store_number(stored, 3)}};
        uint64_t classes =
            map_get(&class_counts, by_loader ? row.loader : map_text_key(store_text(stored, 0)));
        if (by_loader)
            row.name = row.loader == NO_OBJECT ? "(boot loader)" : heap_class(heap, row.loader)->name;
        else
            row.name = *store_text(stored, 0) ? arena_text(arena, store_text(stored, 0)) : "(no package)";
        row.classes = (uint32_t)classes;
        if (classes != MAP_MISSING) ARRAY_PUSH(&rows, row);
    }
    map_destroy(&class_counts);
    return rows;
}

static Rows class_rows(const Heap *heap, const bool *is_chosen, bool unreachable) {
    Rows rows = {0};
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        const Class *klass = &heap->classes.items[i];
        Row row = {klass->name, klass->loader,
                   unreachable ? (Totals){klass->unreachable_instances, klass->unreachable_bytes, 0}
                               : klass->totals,
                   1};
        if (row.totals.instances > 0 && (!is_chosen || is_chosen[i])) ARRAY_PUSH(&rows, row);
    }
    return rows;
}

void view_histogram(DocNode *parent, const Heap *heap, HistogramGrouping grouping, const bool *is_chosen,
                    Page page) {
    static const char *const HEADINGS[] = {"Class", "Package", "Loader"}, *const PLURALS[] = {"classes",
                                                                                              "packages",
                                                                                              "loaders"};
    Arena arena = {0};
    bool by_class = grouping == HISTOGRAM_BY_CLASS;
    Rows rows =
        by_class ? class_rows(heap, is_chosen, false) : load_groups(heap, grouping, is_chosen, &arena);
    ARRAY_SORT(&rows, compare_rows);
    DocNode *table =
        DOC_TABLE(parent, "rows", "", {"instances", "Objects"}, {"shallow", "Shallow"},
                  {"retained", "Retained"}, {by_class ? NULL : "classes", by_class ? NULL : "Classes"},
                  {grouping == HISTOGRAM_BY_PACKAGE ? NULL : "loader",
                   grouping == HISTOGRAM_BY_LOADER ? "Address" : NULL},
                  {"class", HEADINGS[grouping]});
    for (const Row *row = rows.items + MIN(rows.count, page.offset);
         row < rows.items + MIN(rows.count, page_end(page)); row++)
        DOC_ROW(table, doc_count(row->totals.instances), doc_bytes(row->totals.shallow),
                doc_bytes(row->totals.retained), doc_count(row->classes), view_address(heap, row->loader),
                doc_name(row->name));
    view_rest(parent, page_end(page), rows.count, PLURALS[grouping]);
    if (rows.count == 0) doc_paragraph(parent, NULL, "There are no reachable instances.");
    free(rows.items);
    arena_destroy(&arena);
}

void view_unreachable(DocNode *parent, const Heap *heap, const bool *is_chosen, uint64_t top) {
    Rows rows = class_rows(heap, is_chosen, true);
    ARRAY_SORT(&rows, compare_rows);
    // Every dump has a little that only the VM holds, which is not worth a table.
    bool is_notable = is_chosen || heap->summary.bytes[REACH_NONE] > summary_bytes(&heap->summary) / 20;
    DocNode *table = DOC_TABLE(parent, "unreachable",
                               rows.count > 0 && is_notable ? "Unreachable, and in no figure above" : NULL,
                               {"instances", "Objects"}, {"shallow", "Shallow"}, {"class", "Class"});
    for (const Row *row = rows.items; row < rows.items + MIN(rows.count, top); row++)
        DOC_ROW(table, doc_count(row->totals.instances), doc_bytes(row->totals.shallow), doc_name(row->name));
    free(rows.items);
}
