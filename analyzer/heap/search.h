// Questions that scan a column. The chunks' ranges let most scans skip most of it.
#pragma once

#include "analyzer/heap/query.h"

// For each class, whether its name matches. Fails, with a suggestion, if none does.
bool *search_classes(const Heap *heap, const char *pattern, Arena *arena, Error *error);
void search_add_subclasses(const Heap *heap, bool *is_chosen);
// The same for the classes of a set and their subclasses; there may be none.
bool *search_subclasses(const Heap *heap, ClassSet set, Arena *arena);
// The first `most` reachable instances of the chosen classes. Release the items with free().
Objects search_instances(Query *query, const bool *is_chosen, uint64_t most);
typedef void ObjectVisitor(void *context, ObjectIndex object);
// The same one by one, for classes that may have a great many.
void search_visit_instances(Query *query, const bool *is_chosen, uint64_t most, ObjectVisitor *visit,
                            void *context);
// The `most` that retain most, the largest first.
Objects search_largest_instances(Query *query, const bool *is_chosen, uint64_t most);

typedef struct {
    Objects largest; // the largest first; release the items with free()
    uint64_t count;  // of all
} Dominated;

// For each of `count` objects, the `most` largest of those that it immediately dominates, in one scan.
// NO_OBJECT stands for the top of the tree.
Dominated *search_dominated(Query *query, const ObjectIndex *dominators, size_t count, uint64_t most,
                            Arena *arena);

typedef struct {
    ARRAY(uint64_t) first; // edges; release the items with free()
    uint64_t count;        // of all
} Incoming;

Incoming search_incoming(Query *query, ObjectIndex target, uint64_t most);
// The same without the first `skip` edges.
Incoming search_incoming_after(Query *query, ObjectIndex target, uint64_t skip, uint64_t most);

#define NO_EDGE UINT64_MAX

// For each of `count` different targets, an edge to it from the source, or NO_EDGE.
uint64_t *search_edges_to(Query *query, ObjectIndex source, const ObjectIndex *targets, size_t count,
                          Arena *arena);
