// What the packs' collection layouts say of each class. Others ask collections.h.
#pragma once

#include "analyzer/heap/collections.h"

enum { MOST_PARTS = 16 };

// Of one class, with all that it inherits.
typedef struct ClassRoles {
    CollectionKind kind;
    FieldSet size, start, key_array;
    unsigned fill;
    bool has_pairs, is_between, needs_key;
    ObjectIndex filler; // stands for an absent element
    uint32_t field_count;
    uint8_t *roles;            // by slot from SLOT_FIRST
    Slot in_order[MOST_PARTS]; // the slots of parts and elements, as the table lists them
    unsigned in_order_count;
} ClassRoles;

// Made on first use.
const ClassRoles *roles_of(Heap *heap, ClassIndex index);

static inline Role role_of_slot(const ClassRoles *roles, Slot slot) {
    return roles->roles && slot >= SLOT_FIRST && slot - SLOT_FIRST < roles->field_count
               ? roles->roles[slot - SLOT_FIRST]
               : ROLE_PLAIN;
}
