#include "analyzer/views/page.h"

#include "analyzer/heap/values.h"
#include "analyzer/views/dominator_groups.h"
#include "analyzer/views/histogram.h"
#include "analyzer/views/threads.h"
#include "analyzer/views/waste.h"

enum { CLASSES = 500, STACKS = 12, FINDINGS = 30 };

void view_page_tree(DocNode *document, Heap *heap) {
    view_dominator_groups(doc_section(document, "dominators", "Dominator tree"), heap, UINT64_MAX,
                          UINT64_MAX);
}

void view_page_sections(DocNode *document, Heap *heap, bool show_values) {
    view_histogram(doc_section(document, "histogram", "Histogram"), heap, HISTOGRAM_BY_CLASS, NULL, CLASSES);
    view_threads(doc_section(document, "threads", "Threads"), heap, NULL, (ViewOptions){STACKS, show_values});
    if (values_available(heap))
        view_waste(doc_section(document, "waste", "Waste"), heap, (ViewOptions){FINDINGS, show_values});
}
