// Follows data that a baseline of version 1 charged to a thread's field, and that is now charged to an object
// of `main`, such as the queue of its executor.
#pragma once

#include "analyzer/ownership/holdings.h"

// A share of an earlier holding that belongs to a later one.
typedef struct {
    uint32_t earlier, later;
    double share;
} Move;

// Release the items with free().
typedef ARRAY(Move) Moves;

// The share is 0 where `earlier_of` has paired the two already.
Moves moved_holdings_find(const Holdings *earlier, const Holdings *later, const uint32_t *earlier_of);
