// The report of `check`: every rule with its limit and its actual value, then what is behind each failure.
#pragma once

#include "analyzer/gate/gate.h"
#include "analyzer/views/heap.h"

// Returns the list of rules.
DocNode *view_gate(DocNode *parent, const Heap *heap, const Gate *gate);
