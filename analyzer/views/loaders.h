// Class loaders: their parent tree, the classes that several of them define, and what keeps them alive.
#pragma once

#include "analyzer/views/heap.h"

void view_loaders(DocNode *parent, Query *query, ViewOptions options);
