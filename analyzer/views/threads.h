// Threads with their stacks, locals and ThreadLocals.
#pragma once

#include "analyzer/views/heap.h"

// Without a pattern, all threads, with like stacks as one group. With one, the threads that have that name or
// address, each in full. Returns how many there are.
size_t view_threads(DocNode *parent, Query *query, const char *pattern, ViewOptions options);
