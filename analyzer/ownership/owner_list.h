// All that a budget can name as an owner: the reference fields and the running methods, numbered, one for
// each name.
#pragma once

#include "analyzer/ownership/links.h"

#define NO_OWNER UINT32_MAX

// The owner of each slot from SLOT_FIRST on.
typedef struct {
    uint32_t *owners;
    uint32_t count;
} SlotOwners;

typedef struct {
    SlotOwners fields, statics; // its own
    bool is_container;          // an array, a collection or a part of one
    bool is_data;               // that, or a string
    bool is_thread;
    bool is_wrapper; // as the packs say
    // Threads and their groups, class loaders, modules and References lead to the whole JVM, so they are no
    // other object's parts.
    bool is_boundary;
    Origin origin;
} OwningClass;

typedef struct {
    ARRAY(Link) links;    // by owner
    OwningClass *classes; // by class
    uint32_t *of_locals;  // by position among the stacks' locals
    bool *is_present;     // by owner: all but the fields that no reachable object has
    Map by_name;
    Arena arena;
} OwnerList;

// Afterwards threads may share collection_role().
OwnerList owner_list_create(Query *query);
void owner_list_destroy(OwnerList *list);

static inline const OwningClass *owner_list_class_of(const OwnerList *list, const Heap *heap,
                                                     ObjectIndex object) {
    return &list->classes[heap_class_index(heap, object)];
}

static inline uint32_t owner_list_of_slot(const OwnerList *list, const Heap *heap, ObjectIndex source,
                                          ClassIndex klass, Slot slot) {
    uint32_t place = slot - SLOT_FIRST;
    if (heap_is_class(heap, source)) {
        SlotOwners statics = list->classes[source].statics;
        return place < statics.count ? statics.owners[place] : NO_OWNER;
    }
    for (; klass != NO_CLASS; klass = heap->classes.items[klass].super) {
        SlotOwners fields = list->classes[klass].fields;
        if (place < fields.count) return fields.owners[place];
        place -= fields.count;
    }
    return NO_OWNER;
}
