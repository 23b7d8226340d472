// The second pass: it turns each object's record into a class, a size and edges. The edges form the graph,
// and the rest goes straight to the index.
#pragma once

#include "analyzer/graph/layout.h"
#include "analyzer/graph/roots.h"
#include "analyzer/store/summary.h"

typedef struct {
    const Survey *survey;
    const Catalog *catalog;
    const Numbering *numbering;
    const Roots *roots;
    const Layout *layout;
    const HeapModel *model;
    Store *store;
    unsigned threads;
    const uint64_t *shared; // a bit for each object that gets no size (android.h), or NULL
} LinkJob;

// Destroy the graph after a failure too. It counts dangling references and shared objects in the summary.
bool link_run(const LinkJob *job, Graph *graph, Summary *summary, Error *error);
