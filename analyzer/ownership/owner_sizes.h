// The size of an owner: a field, over all objects that have it, or the locals of a method.
//
// Dominators would make a map weigh nothing as soon as a local or a second field refers to it too, and
// holdings charge it to only one of them. A budget needs a size that sharing cannot hide. So an owner's size
// is that of the objects it refers to, of their delegates (delegates.h), and of all that these hold, each
// counted once. An object holds
//   - what is charged to it (COLUMN_HOLDER), which includes all that it dominates;
//   - its members, if it is a collection or an array, and its values in all threads, if it is a ThreadLocal;
//   - every collection, array and string that it refers to, and every object that is charged to a local;
//   - its parts (cross_references.h).
// References to other shared objects, such as a service, are not followed, nor those that lead back to an
// object that has the field or to one around it.
#pragma once

#include "analyzer/ownership/links.h"

typedef struct OwnerSizes OwnerSizes;

typedef struct {
    uint64_t bytes, references;
    uint64_t marks; // the sum of those on its objects
    // Of the bytes and the marks, those that only delegates and parts lead to.
    uint64_t indirect_bytes, indirect_marks;
    // The reference that holds most. The objects are NO_OBJECT if there is none.
    ObjectIndex source, target;
    uint64_t target_bytes; // what is charged to the target
    Link link;
} OwnerSize;

// An amount that stands on an object, to learn which owners count that object.
typedef struct {
    ObjectIndex object;
    uint64_t amount;
} Mark;

// Whether it is a field of a few objects, such as a service's, rather than one that every entry of a map has.
static inline bool owner_size_is_of_few(OwnerSize size) {
    return size.references <= 16;
}

// Lists the owners, which is quick.
OwnerSizes *owner_sizes_open(Query *query);
// Accepts NULL.
void owner_sizes_close(OwnerSizes *owners);

size_t owner_sizes_count(const OwnerSizes *owners);
// Its name is like "com.acme.OrderService.byId", and lives until owner_sizes_close().
Link owner_sizes_link(const OwnerSizes *owners, size_t owner);

static inline const char *owner_sizes_name(const OwnerSizes *owners, size_t owner) {
    return owner_sizes_link(owners, owner).name;
}

// False for an instance field that no reachable object has.
bool owner_sizes_is_present(const OwnerSizes *owners, size_t owner);

// Announce every owner before the first is measured: one pass over the heap then serves them all.
void owner_sizes_want(OwnerSizes *owners, size_t owner);
// For the measurements that follow, which the marks must outlive.
void owner_sizes_mark(OwnerSizes *owners, const Mark *marks, size_t count);
OwnerSize owner_sizes_measure_together(OwnerSizes *owners, const size_t *chosen, size_t count);
// A size for each of the chosen. Release them with free().
OwnerSize *owner_sizes_measure_each(OwnerSizes *owners, const size_t *chosen, size_t count);
