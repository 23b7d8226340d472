// The dominator tree with like objects in like places as one node, so that a million small ones can be seen.
//
// An object that retains a hundredth of the heap is a group by itself. An object dominated by one of its own
// class, as in a linked list, joins that one's group. Groups too small to matter may be missing; the figures
// of the others are exact.
#pragma once

#include "analyzer/heap/query.h"

typedef struct {
    uint32_t parent;
    ObjectIndex example; // the member that retains most
    uint64_t objects, shallow, retained, largest;
} DominatorGroup;

// Group 0 is the top of the tree, and a parent comes before its children. Release the items with free().
typedef ARRAY(DominatorGroup) DominatorGroups;

DominatorGroups dominator_groups_find(Query *query);
