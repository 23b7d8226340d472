// What the HTML page of `analyze` has room for, and a terminal does not.
#pragma once

#include "analyzer/views/heap.h"

// Adds the dominator tree with its treemap, the histogram, threads and waste.
void view_page_sections(DocNode *document, Heap *heap, bool show_values);
