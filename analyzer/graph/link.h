// The second pass: it turns each object's record into a class, a size and edges. The edges form the graph,
// and the rest goes straight to the index.
#pragma once

#include "analyzer/graph/layout.h"
#include "analyzer/graph/roots.h"

typedef struct {
    const Survey *survey;
    const Catalog *catalog;
    const Numbering *numbering;
    const Roots *roots;
    const Layout *layout;
    const HeapModel *model;
    Store *store;
    unsigned threads;
} LinkJob;

// Destroy the graph after a failure too. `dangling` counts references to objects that the dump lacks.
bool link_run(const LinkJob *job, Graph *graph, uint64_t *dangling, Error *error);
