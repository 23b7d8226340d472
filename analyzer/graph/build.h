// Turns a dump into the graph's part of an index: every column, and the classes, roots, stacks and summary.
#pragma once

#include "analyzer/knowledge/knowledge.h"
#include "analyzer/store/model.h"
#include "analyzer/store/summary.h"
#include "hprof/file.h"

typedef struct {
    const Knowledge *knowledge;
    HeapModelId model;
    unsigned dump_number; // 0 for the last
    unsigned threads;
    Fingerprint source, history;
} BuildOptions;

// A damaged file is cut where the damage starts.
bool graph_build(HprofFile *file, const BuildOptions *options, Store *store, Error *error);
