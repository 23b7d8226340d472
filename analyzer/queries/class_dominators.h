// Who dominates the instances of some classes: for each instance, the nearest dominator that is none of the
// JDK's own classes. An instance of the chosen classes is passed over too.
#pragma once

#include "analyzer/heap/query.h"
#include "analyzer/queries/page.h"

// The dominators whose classes have one name. Class objects, which stand for their statics, are apart.
typedef struct {
    ObjectIndex
        largest; // the one that dominates most; NO_OBJECT for the instances that have no such dominator
    uint64_t dominators;
    uint64_t objects, shallow; // the instances that they dominate
    uint64_t retained;         // by those instances; one inside another counts once
} ClassDominator;

typedef PAGED(ClassDominator) ClassDominators;

// `is_chosen` is by class. The largest come first. Where the JDK's classes go all the way up, the topmost
// counts if it is a thread or a class.
ClassDominators class_dominators_find(Query *query, const bool *is_chosen, Page page, Arena *arena);
