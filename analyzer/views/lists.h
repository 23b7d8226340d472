// Objects one by one, the largest first.
#pragma once

#include "analyzer/queries/page.h"
#include "analyzer/views/heap.h"

void view_instances(DocNode *parent, Query *query, const bool *is_chosen, Page page, bool show_values);
// The strings that contain the text. A long one is cut to the part around it.
void view_strings(DocNode *parent, Query *query, const char *text, Page page);
