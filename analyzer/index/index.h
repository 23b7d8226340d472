// From a path that the user gives to an open heap: finds the dump's index, or builds it.
#pragma once

#include "analyzer/heap/query.h"
#include "analyzer/index/location.h"
#include "analyzer/store/model.h"

typedef struct {
    const char *index_path; // NULL for beside the dump, or in the user's cache if that folder is read-only
    HeapModelId model;
    bool is_model_given;  // otherwise an index that is named directly keeps its own
    unsigned dump_number; // 0 for the last
    unsigned threads;
    bool must_rebuild;
    bool shows_values;    // and so the whole names of threads
    uint64_t max_memory;  // 0 if not given
    Knowledge *knowledge; // it must outlive the heap; NULL for the built-in packs alone
    // The command shows no owners, so an index that other packs or packages made will do.
    bool accepts_other_knowledge;
    // Adds what the layers above keep in a new index, before it is sealed. One with another version of that
    // is built again.
    void (*complete)(Query *query);
    uint64_t facts_version;
} IndexOptions;

// `path` names a dump, "-" for standard input, or an index. Returns NULL on failure.
Heap *index_open(const char *path, const IndexOptions *options, Error *error);
