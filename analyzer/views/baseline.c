#include "analyzer/views/baseline.h"

#include "analyzer/store/model.h"

static void add_holdings(DocNode *root, const Holdings *holdings) {
    DocNode *table =
        DOC_TABLE(root, "holdings", NULL, {"link", ""}, {"name", ""}, {"class", ""}, {"objects", ""},
                  {"linked", ""}, {"others", ""}, {"bytes", ""}, {"classes", ""}, {"direct", ""});
    unsigned *depths = memory_new(holdings->count, sizeof *depths);
    for (uint32_t i = 0; i < holdings->count; i++) {
        const Holding *holding = &holdings->items[i];
        if (i > 0) depths[i] = depths[holding->parent] + 1;
        DOC_TREE_ROW(table, depths[i], doc_text(BASELINE_LINK_NAMES[holding->link.kind]),
                     doc_name(holding->link.name), doc_name(holding->class_name), doc_count(holding->objects),
                     doc_count(holding->folded), doc_count(holding->others),
                     doc_bytes(holding->own[MEASURE_BYTES]), doc_count(holding->own[MEASURE_CLASSES]),
                     doc_bytes(holding->own[MEASURE_DIRECT]));
    }
    free(depths);
}

void view_baseline(DocNode *root, const Baseline *baseline) {
    doc_field(root, "format", NULL, doc_text(BASELINE_FORMAT));
    doc_field(root, "version", NULL, doc_count(BASELINE_VERSION));
    DocNode *heap = doc_section(root, "heap", NULL);
    doc_field(heap, "bytes", NULL, doc_bytes(baseline->bytes));
    doc_field(heap, "objects", NULL, doc_count(baseline->objects));
    doc_field(heap, "classes", NULL, doc_count(baseline->class_count));
    doc_field(heap, "class_loaders", NULL, doc_count(baseline->loaders));
    doc_field(heap, "threads", NULL, doc_count(baseline->threads));
    doc_field(heap, "model", NULL, doc_text(HEAP_MODELS[baseline->model].name));
    doc_field(heap, "header_bytes", NULL, doc_count(baseline->header_bytes));
    doc_field(heap, "reference_bytes", NULL, doc_count(baseline->reference_bytes));
    doc_field(heap, "direct_bytes", NULL, doc_bytes(baseline->direct_bytes));
    doc_field(heap, "java_version", NULL, doc_text(baseline->java_version));
    DocNode *owners = DOC_TABLE(root, "owners", NULL, {"owner", ""}, {"bytes", ""});
    for (size_t i = 0; i < baseline->owners.count; i++)
        DOC_ROW(owners, doc_name(baseline->owners.items[i].name), doc_bytes(baseline->owners.items[i].bytes));
    DocNode *classes = DOC_TABLE(root, "classes", NULL, {"class", ""}, {"instances", ""}, {"bytes", ""});
    for (size_t i = 0; i < baseline->classes.count; i++) {
        NamedSize size = baseline->classes.items[i];
        DOC_ROW(classes, doc_name(size.name), doc_count(size.objects), doc_bytes(size.bytes));
    }
    add_holdings(root, &baseline->holdings);
}
