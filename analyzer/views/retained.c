#include "analyzer/views/retained.h"

#include "analyzer/queries/class_dominators.h"
#include "analyzer/queries/freed_classes.h"

void view_retained(DocNode *parent, Query *query, Objects objects, uint64_t top) {
    const Heap *heap = query->heap;
    Arena arena = {0};
    Cuts cuts = {.query = query};
    FreedClasses freed = freed_classes_find(&cuts, objects.items, objects.count, (Page){0, top}, &arena);
    doc_field(parent, "retained", NULL, doc_bytes(freed.bytes));
    doc_field(parent, "objects", NULL, doc_count(freed.objects));
    doc_field(parent, "class_count", NULL, doc_count(freed.classes.total));
    if (freed.objects == 0)
        doc_paragraph(parent, NULL, "Nothing would be freed: no GC root reaches any such object.");
    else
        doc_field_format(parent, NULL, "Would be freed", "%s in %s %s, %s of the heap",
                         text_bytes(freed.bytes).text, text_count(freed.objects).text,
                         freed.objects == 1 ? "object" : "objects",
                         text_percent(view_share(heap, freed.bytes).as.real).text);
    DocNode *table = DOC_TABLE(parent, "rows", freed.objects ? "" : NULL, {"instances", "Objects"},
                               {"shallow", "Shallow"}, {"class", "Class"});
    for (const FreedClass *row = freed.classes.items; row < freed.classes.items + freed.classes.count; row++)
        DOC_ROW(table, doc_count(row->objects), doc_bytes(row->bytes),
                doc_name(heap->classes.items[row->klass].name));
    view_rest(parent, freed.classes.count, freed.classes.total, "classes");
    cuts_destroy(&cuts);
    arena_destroy(&arena);
}

static const char *dominator_name(const Heap *heap, const ClassDominator *row, Arena *arena) {
    if (row->largest == NO_OBJECT) return "(several GC roots, or the JDK alone)";
    const char *name = view_object_name(heap, row->largest, arena);
    if (row->dominators == 1) return name;
    return arena_format(arena, "%s × %s",
                        heap_is_class(heap, row->largest) ? name : heap_class(heap, row->largest)->name,
                        text_count(row->dominators).text);
}

void view_class_dominators(DocNode *parent, Query *query, const bool *is_chosen, uint64_t top) {
    const Heap *heap = query->heap;
    Arena arena = {0};
    ClassDominators found = class_dominators_find(query, is_chosen, (Page){0, top}, &arena);
    doc_field(parent, "count", NULL, doc_count(found.total));
    DocNode *table =
        DOC_TABLE(parent, "rows", found.total ? "" : NULL, {"instances", "Instances"}, {"shallow", "Shallow"},
                  {"retained", "Retained"}, {"address", "Largest"}, {NULL, "Dominated by"},
                  {"dominators", NULL}, {"class", NULL}, {"class_object_of", NULL});
    for (const ClassDominator *row = found.items; row < found.items + found.count; row++) {
        ObjectIndex object = row->largest;
        DOC_ROW(table, doc_count(row->objects), doc_bytes(row->shallow), doc_bytes(row->retained),
                view_address(heap, object), doc_name(dominator_name(heap, row, &arena)),
                doc_count(row->dominators),
                doc_name(object == NO_OBJECT ? NULL : heap_class(heap, object)->name),
                doc_name(heap_is_class(heap, object) ? heap->classes.items[object].name : NULL));
    }
    if (found.total == 0) doc_paragraph(parent, NULL, "No instance is reachable.");
    view_rest(parent, found.count, found.total, "classes");
    arena_destroy(&arena);
}
