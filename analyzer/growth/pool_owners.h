// Names the application's field for growth that is charged to a pool's or a timer's own thread.
//
// That thread is a GC root, so the shortest chain to its queue has none of the application's fields. Like
// threads also share one holding, so the queues of two pools are one row until they are told apart here.
#pragma once

#include "analyzer/growth/changes.h"
#include "analyzer/ownership/owner_sizes.h"

// Renames and splits the rows of `growth->owners`, and leaves them unsorted. A row has at least `least`
// bytes.
void pool_owners_name(Growth *growth, Query *later, const Baseline *earlier, int64_t least);

// Release the items with free().
typedef ARRAY(Mark) Marks;

// Each row's growth, on each object that it may have happened in.
Marks pool_owners_mark_growth(const Growth *growth, Query *later);
