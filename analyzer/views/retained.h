// What a set of objects retains, and what retains it.
#pragma once

#include "analyzer/views/heap.h"

// What would be freed with all of them together, by class.
void view_retained(DocNode *parent, Query *query, Objects objects, uint64_t top);
// Who dominates the instances of the chosen classes, past the JDK's own classes.
void view_class_dominators(DocNode *parent, Query *query, const bool *is_chosen, uint64_t top);
