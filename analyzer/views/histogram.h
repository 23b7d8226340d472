// Objects counted by class, package or loader.
#pragma once

#include "analyzer/queries/page.h"
#include "analyzer/views/heap.h"

typedef enum { HISTOGRAM_BY_CLASS, HISTOGRAM_BY_PACKAGE, HISTOGRAM_BY_LOADER } HistogramGrouping;

// The largest shallow size first. With `is_chosen`, only the groups that have one of those classes.
void view_histogram(DocNode *parent, const Heap *heap, HistogramGrouping grouping, const bool *is_chosen,
                    Page page);
// The same for the unreachable objects, by class.
void view_unreachable(DocNode *parent, const Heap *heap, const bool *is_chosen, uint64_t top);
