#include "analyzer/views/page.h"

#include "analyzer/heap/values.h"
#include "analyzer/views/dominators.h"
#include "analyzer/views/histogram.h"
#include "analyzer/views/threads.h"
#include "analyzer/views/waste.h"

enum { CLASSES = 500, STACKS = 12, FINDINGS = 30, TREE_DEPTH = 6, TREE_WIDTH = 12, TREE_PARTS = 400 };

void view_page_sections(DocNode *document, Heap *heap, bool show_values) {
    TreePart part = {NO_OBJECT, TREE_DEPTH, TREE_WIDTH, summary_bytes(&heap->summary) / TREE_PARTS + 1};
    doc_treemap(view_dominators(doc_section(document, "dominators", "Dominator tree"), heap, part),
                "retained");
    view_histogram(doc_section(document, "histogram", "Histogram"), heap, HISTOGRAM_BY_CLASS, NULL, CLASSES);
    view_threads(doc_section(document, "threads", "Threads"), heap, NULL, (ViewOptions){STACKS, show_values});
    if (values_available(heap))
        view_waste(doc_section(document, "waste", "Waste"), heap, (ViewOptions){FINDINGS, show_values});
}
