// What the HTML page of `analyze` has room for, and a terminal does not.
#pragma once

#include "analyzer/views/heap.h"

// The dominator tree, with its treemap.
void view_page_tree(DocNode *document, Query *query);
// The histogram, threads and waste: the top of each, or all with `--top 0`.
void view_page_sections(DocNode *document, Query *query, ViewOptions options);
