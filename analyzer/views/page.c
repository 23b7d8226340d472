#include "analyzer/views/page.h"

#include "analyzer/heap/values.h"
#include "analyzer/views/dominator_groups.h"
#include "analyzer/views/histogram.h"
#include "analyzer/views/threads.h"
#include "analyzer/views/waste.h"

enum { CLASSES = 500, STACKS = 12, FINDINGS = 30 };

void view_page_tree(DocNode *document, Query *query) {
    view_dominator_groups(doc_section(document, "dominators", "Dominator tree"), query, UINT64_MAX,
                          UINT64_MAX);
}

void view_page_sections(DocNode *document, Query *query, ViewOptions options) {
    bool has_all = options.top == UINT64_MAX;
    view_histogram(doc_section(document, "histogram", "Histogram"), query->heap, HISTOGRAM_BY_CLASS, NULL,
                   (Page){0, has_all ? UINT64_MAX : CLASSES});
    view_threads(doc_section(document, "threads", "Threads"), query, NULL,
                 (ViewOptions){.top = has_all ? UINT64_MAX : STACKS, .show_values = options.show_values});
    if (values_available(query))
        view_waste(doc_section(document, "waste", "Waste"), query,
                   (ViewOptions){.top = has_all ? UINT64_MAX : FINDINGS, .show_values = options.show_values});
}
