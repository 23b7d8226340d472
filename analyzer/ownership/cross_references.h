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
    Reference *items; // fields in the order of their objects, and then locals
    uint64_t count, room;
} References;

typedef struct {
    // The target is a part of the source: no other object refers to it by that field, and the same goes for
    // all but a few of the field's targets.
    LONG_ARRAY(Reference) parts;
    // Objects of rare classes that many refer to by one field, and that are charged to one of those or to a
    // local.
    Objects services;
    // A bit for each object that many different fields refer to, as they do to a framework's context.
    uint64_t *hubs;
} CrossReferences;

typedef struct {
    const Heap *heap;
    const OwnerList *list;
    CrossReferences result;
    struct TargetUse *uses; // by object
    Map is_service;
} CrossJudge;

CrossJudge cross_judge_create(const Heap *heap, const OwnerList *list);
// Whether these cross references of one field, which may be only the first, show that its targets are shared
// as a rule. Such a field adds nothing to the result, so it need not be gathered further.
bool cross_judge_is_many_to_one(CrossJudge *judge, const References *references);
// `references` may lack the third and later ones to a target. `charged` counts the field's other references.
void cross_judge_field(CrossJudge *judge, uint32_t owner, const References *references, uint64_t charged);
// Destroys the judge.
CrossReferences cross_judge_finish(CrossJudge *judge);
void cross_references_destroy(CrossReferences *crossing);
