// Tests an object against a pack's conditions. A class of another version, which lacks a field that a
// condition names, gives unknown and never a wrong answer.
#pragma once

#include "analyzer/heap/query.h"

// The field at the end of a path, and the object that has it.
typedef struct {
    ObjectIndex object;
    const FieldHandle *field; // NULL if the path breaks off
} PathEnd;

// A step that names a static field leaves the object behind and goes on from that field.
PathEnd path_follow(const Heap *heap, ObjectIndex object, FieldPath path);
// The object there. An empty path ends where it starts.
static inline ObjectIndex path_object(const Heap *heap, ObjectIndex object, FieldPath path) {
    PathEnd end = path_follow(heap, object, path);
    return path.count == 0 ? object : heap_follow(heap, end.object, end.field);
}
// The number there, or the size of the collection there, or else `fallback`.
int64_t path_number(Query *query, PathEnd end, int64_t fallback);
// Whether the object is one that the path can start from.
bool path_starts_at(const Heap *heap, ObjectIndex object, FieldPath path);

Truth condition_test(Query *query, ObjectIndex object, const Condition *condition);
// Whether all hold.
Truth conditions_test(Query *query, ObjectIndex object, Conditions conditions);

// The last row of ended states that holds for the object, or NULL. Unless it is NULL, `*is_known` tells
// whether any row could be tested on it.
const EndedState *conditions_find_end(Query *query, ObjectIndex object, bool *is_known);
