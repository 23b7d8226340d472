// What could be saved, by owner and by kind, with the fixes.
#pragma once

#include "analyzer/views/heap.h"

// The dump must be available.
void view_waste(DocNode *parent, Query *query, ViewOptions options);
