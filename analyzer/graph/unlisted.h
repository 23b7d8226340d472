// Finds live objects whose roots the JVM did not write into the dump.
//
// HotSpot leaves out the fields of Class objects, and so all that a ClassValue holds. JDK 21 leaves out the
// stacks of parked virtual threads, and jhsdb those of all threads. What only these hold looks like garbage,
// and the dump does not say whether it was written after a collection. docs/dumps.md gives the rules.
#pragma once

#include "analyzer/graph/roots.h"
#include "analyzer/knowledge/binding.h"
#include "analyzer/store/summary.h"

typedef struct {
    const Graph *graph;
    const uint8_t *reachability; // from the listed roots
    uint64_t *lasting;           // as in Reach; it is used up
    const Binding *binding;
    Store *store; // with the address, class and shallow columns written
} UnlistedJob;

// Adds the tops of such data to the roots and to the `roots` table, and what they hold to the summary.
// Returns whether it added any.
bool unlisted_add_roots(const UnlistedJob *job, Roots *roots, Summary *summary);
