// Loads the packs that are compiled in, and the user's.
#pragma once

#include "analyzer/knowledge/knowledge.h"

typedef struct {
    const char *const *paths; // of the user's packs
    size_t path_count;
    const char *const *app_packages;
    size_t app_package_count;
} KnowledgeOptions;

// Returns NULL on failure, with the file and the line.
Knowledge *knowledge_load(KnowledgeOptions options, Error *error);
// Reading all packs would take longer than most questions, so those on libraries wait for a dump that has
// their classes. This loads them, or with NULL all of them. Bindings that were made before it are no longer
// valid.
bool knowledge_add_libraries(Knowledge *knowledge, const Classes *classes, Error *error);
