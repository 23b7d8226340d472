// Collections as their users see them: elements and entries, not nodes and tables.
#pragma once

#include "analyzer/heap/collection_parts.h"
#include "analyzer/heap/query.h"

CollectionKind collection_kind(const Heap *heap, ClassIndex klass);

// What an edge is to a collection. `is_inside` says that the source was itself reached as a part.
Role collection_role(const Heap *heap, ObjectIndex source, bool is_inside, Slot slot, ObjectIndex target);

// The first `most` entries of a collection or an object array, in its order, leaving out null elements.
// It accepts NO_OBJECT, and cycles do no harm. Release the items with free().
Entries collection_entries(Query *query, ObjectIndex collection, uint64_t most);
// The same, but about `most` taken evenly from the whole where arrays allow it.
Entries collection_sample(Query *query, ObjectIndex collection, uint64_t most);
// Hands over all entries one by one, unless `visit` is NULL, and returns how many there are.
uint64_t collection_visit(Query *query, ObjectIndex collection, EntryVisitor *visit, void *context);
// The collection that a wrapper such as Collections.synchronizedMap is around, or NO_OBJECT.
ObjectIndex collection_wrapped(const Heap *heap, ObjectIndex collection);
// The size of a collection or the length of an array. It is -1 for anything else, for a wrapper around that,
// and for a view whose extent the dump does not tell.
int64_t collection_size(Query *query, ObjectIndex collection);
// The same for the rows of a list. Where thousands of them are tails of one long collection that keeps no
// count, it gives up once the query has walked about as much as the heap holds.
int64_t collection_size_in_passing(Query *query, ObjectIndex collection);

// What scans need to know of a class, so that they need not ask about each instance.
typedef struct {
    CollectionKind kind;
    FieldSet size, start, key_array; // these three and the next are as in CollectionLayout
    unsigned fill;
    bool has_pairs, is_nested;
    bool has_order; // the positions in its arrays are an order, and not those of a hash table
} CollectionShape;

CollectionShape collection_shape(const Heap *heap, ClassIndex klass);
