// What the packs' collection layouts say of each class. Others ask collections.h.
#pragma once

#include "analyzer/heap/collection_parts.h"

enum { MOST_PARTS = 16, MOST_MARKERS = 4, MOST_PAIRS = 4 };

// Of one class, with all that it inherits. The members that rows.h has too mean the same.
typedef struct ClassRoles {
    CollectionKind kind;
    FieldSet size, start, end, bits, key_array, backing;
    ViewKind view;
    unsigned fill;
    bool is_unreadable; // its rows say where its entries are, and this version has none of those fields
    bool has_order;     // the positions in its arrays are an order, and not those of a hash table
    bool has_pairs, is_nested, is_reversed, is_between, needs_key;
    ObjectIndex markers[MOST_MARKERS]; // stand for null or for an empty slot
    unsigned marker_count;
    uint32_t field_count;
    uint8_t *roles;                            // by slot from SLOT_FIRST
    Slot in_order[MOST_PARTS];                 // the slots of parts and elements, as the table lists them
    Slot keys[MOST_PAIRS], values[MOST_PAIRS]; // a small map may have several in its own fields
    unsigned in_order_count, key_count, value_count;
} ClassRoles;

// Made on first use.
const ClassRoles *roles_of(const Heap *heap, ClassIndex index);

static inline const ClassRoles *roles_of_object(const Heap *heap, ObjectIndex object) {
    return roles_of(heap, heap_class_index(heap, object));
}

static inline Role role_of_slot(const ClassRoles *roles, Slot slot) {
    return roles->roles && slot >= SLOT_FIRST && slot - SLOT_FIRST < roles->field_count
               ? roles->roles[slot - SLOT_FIRST]
               : ROLE_PLAIN;
}

static inline bool roles_are_a_view(const ClassRoles *roles) {
    return roles->backing || roles->bits;
}
