// One object: its sizes, its dominator and its fields.
#pragma once

#include "analyzer/views/heap.h"

void view_object(DocNode *parent, Query *query, ObjectIndex object, ViewOptions options);
