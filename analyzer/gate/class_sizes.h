// What the instances of a group of classes amount to, and an instance that shows why.
#pragma once

#include "analyzer/heap/query.h"

// For each class, whether it or one of its superclasses matches. Fails, with a suggestion, if none does.
bool *class_sizes_choose(const Heap *heap, const char *pattern, Arena *arena, Error *error);
// A dump describes an interface as it does a class with no fields that extends Object and was never used.
bool class_sizes_look_like_interfaces(const Heap *heap, const bool *is_chosen);
// For each class, its instances that only weak or phantom references hold. The next collection frees those.
uint64_t *class_sizes_weakly_held(Query *query, Arena *arena);
// The reachable instances, without those of `left_out`, which is by class or NULL.
uint64_t class_sizes_instances(const Heap *heap, const bool *is_chosen, const uint64_t *left_out);
// An instance on the chain that holds most of them other than weakly, and how many that are. NO_OBJECT if
// there is none.
ObjectIndex class_sizes_most_held(Query *query, const bool *is_chosen, uint64_t *count);
