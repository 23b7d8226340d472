// Class loaders: their tree of parents, the classes that several of them define, and what keeps them alive.
#pragma once

#include "analyzer/heap/query.h"
#include "analyzer/queries/page.h"

// One loader, or the sum of several.
typedef struct {
    ObjectIndex object; // of a sum, the one that retains most; NO_OBJECT for the boot loader
    const char *name;   // of its class, or of the owner in a sum of pinned loaders
    uint64_t count, classes, instances, retained;
} LoaderTotals;

typedef PAGED(LoaderTotals) Loaders;

typedef struct LoaderTree LoaderTree;

LoaderTree *loader_tree_create(Query *query);
void loader_tree_destroy(LoaderTree *tree);

// With the boot loader.
size_t loader_tree_count(const LoaderTree *tree);
LoaderTotals loader_tree_boot(const LoaderTree *tree);
// The largest first. `parent` is a loader, or NO_OBJECT for the boot loader.
Loaders loader_tree_children(const LoaderTree *tree, ObjectIndex parent, Page page, Arena *arena);
// The children from the `first` on and all their descendants, as one sum for each class of loader.
Loaders loader_tree_rest(const LoaderTree *tree, ObjectIndex parent, uint64_t first, Page page, Arena *arena);
// One sum for each owner and class of loader, the largest first. The JVM's own loaders are left out.
Loaders loader_tree_pins(LoaderTree *tree, Page page, Arena *arena);
// The loaders in one of those sums. Release the items with free().
Objects loader_tree_pinned(const LoaderTree *tree, const LoaderTotals *pin);

typedef struct {
    const char *name;
    uint64_t copies, instances;
} DuplicateClass;

typedef PAGED(DuplicateClass) DuplicateClasses;

// Those with the most copies first.
DuplicateClasses loaders_duplicates(const Heap *heap, Page page, Arena *arena);
