// What the fields mean that refer to an ordinary object which is charged to something else.
//
// Which of two holders an object is charged to depends on the lengths of their chains. How its field is used
// does not: a cache's store or a session's state has one holder through that field, and a service has many.
#pragma once

#include "analyzer/ownership/owner_list.h"
#include "base/long_array.h"

// A class with no more instances is of services and their parts, rather than of entries.
enum { FEW_INSTANCES = 16 };

typedef struct {
    ObjectIndex source, target;
} Reference;

typedef struct {
    uint32_t owner; // the field
    Reference reference;
} CrossReference;

typedef LONG_ARRAY(CrossReference) CrossReferenceList;

typedef struct {
    // The target is a part of the source: no other object refers to it by that field, and the same goes for
    // nearly all of the field's targets.
    LONG_ARRAY(Reference) parts;
    // Objects of rare classes that many refer to by one field, and that are charged to one of those or to a
    // local.
    Objects services;
    // A bit for each object that many different fields refer to, as they do to a framework's context.
    uint64_t *hubs;
} CrossReferences;

// Frees `found`, which may lack a field's third and later references to one target. `charged` says for each
// field how many of its other references there are.
CrossReferences cross_references_judge(Heap *heap, const OwnerList *list, CrossReferenceList *found,
                                       const uint64_t *charged);
void cross_references_destroy(CrossReferences *crossing);
