// The strong references to chosen objects. One scan of all references serves any number of them.
#pragma once

#include "analyzer/heap/query.h"
#include "base/long_array.h"

typedef struct {
    uint64_t edge;
    uint64_t next; // a position in `found`, or 0
} Referrer;

// `{.query = query}` is an empty one.
typedef struct {
    Query *query;
    unsigned scans;

    uint64_t *is_asked, *is_wanted; // a bit for each object: at any time, and of the next scan
    uint64_t lowest, highest, wanted_count;
    Map firsts; // by object, a position in `found`
    LONG_ARRAY(Referrer) found;
} Referrers;

void referrers_destroy(Referrers *referrers);

// Has the next scan look for the references to this object, unless an earlier one did.
void referrers_want(Referrers *referrers, ObjectIndex object);
// Does nothing if none is wanted.
void referrers_scan(Referrers *referrers);

// Steps through the references to an object that a scan has looked for. NULL after the last.
const Referrer *referrers_first(const Referrers *referrers, ObjectIndex object);
const Referrer *referrers_next(const Referrers *referrers, const Referrer *referrer);
