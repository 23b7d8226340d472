// What collections are made of: the roles of their references, their arrays and their entries.
#pragma once

#include "analyzer/heap/heap.h"

typedef enum { ROLE_PLAIN, ROLE_PART, ROLE_BACK_PART, ROLE_KEY, ROLE_VALUE, ROLE_ELEMENT } Role;

static inline bool role_leads_inside(Role role) {
    return role == ROLE_PART || role == ROLE_BACK_PART;
}

static inline bool is_collection(CollectionKind kind) {
    return kind != COLLECTION_NONE && kind != COLLECTION_NODE;
}

typedef struct {
    ObjectIndex key;   // NO_OBJECT outside a map, and for a null or cleared key
    ObjectIndex value; // or the element; NO_OBJECT for a map's null
    ObjectIndex node;  // the part that holds them
} Entry;

typedef ARRAY(Entry) Entries;
typedef void EntryVisitor(void *context, Entry entry);

// The edges to an array's elements that are not null.
Edges collection_array_edges(const Heap *heap, ObjectIndex array);
// Whether an array of a nested collection has this element as a further level, and not as a member.
bool collection_is_level(const Heap *heap, ObjectIndex array, ObjectIndex element);
