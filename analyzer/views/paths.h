// Why something is alive.
#pragma once

#include "analyzer/views/heap.h"

// The shortest chain, and the owner's too where that is another.
void view_path(DocNode *parent, Query *query, ObjectIndex object, ViewOptions options);
// The owners' chains of all instances of the chosen classes, merged into a tree with counts.
void view_class_paths(DocNode *parent, Query *query, const bool *is_chosen, ViewOptions options);
