// A leak completes too, if its work ends before the heap is full. What tells it from an overflow is that it
// is all still held when the work is done.
#pragma once

#include "analyzer/index/index.h"
#include "analyzer/run/min_heap.h"

// The query is on the dump of the scenario's own run. If that run's culprit may be such a leak, the program
// runs once more with enough room, and the search's experiment becomes a leak if the dump at its exit
// confirms it.
bool still_held_check(MinHeap *search, Lab *lab, Query *query, IndexOptions options, Error *error);
