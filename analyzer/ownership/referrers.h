// The references to chosen objects. One scan of all references serves any number of them. Where the heap
// keeps the inverse of its references, or once scans have cost as much as making one, that answers instead.
#pragma once

#include "analyzer/heap/inverse.h"
#include "base/long_array.h"

enum { FILTERED_DIGITS = 3 };

typedef struct {
    uint64_t edge;
    uint64_t next; // a position in `found`, or 0
} Referrer;

// `{.query = query}` is an empty one.
typedef struct {
    Query *query;
    unsigned most_scans; // 0 is no limit

    unsigned scans;
    const Inverse *inverse;
    Inverse own_inverse;
    uint64_t *is_asked, *is_wanted; // a bit for each object: at any time, and of the next scan
    uint64_t lowest, highest, wanted_count;
    uint64_t
        digits[FILTERED_DIGITS]; // a bit for each value that a wanted object has in that digit of base 64
    Map firsts;                  // by object, a position in `found`
    LONG_ARRAY(Referrer) found;
} Referrers;

void referrers_destroy(Referrers *referrers);

// Has the next scan look for the references to this object, unless an earlier one did.
void referrers_want(Referrers *referrers, ObjectIndex object);
// Does nothing if none is wanted. Returns false if the limit of scans leaves some unanswered.
bool referrers_scan(Referrers *referrers);

typedef struct {
    Numbers rows;
    uint64_t next;
} ReferrerWalk;

// Steps through the edges to an object that a scan has looked for, in the order of the file.
ReferrerWalk referrers_walk(const Referrers *referrers, ObjectIndex object);
bool referrers_next(const Referrers *referrers, ReferrerWalk *walk, uint64_t *edge);
