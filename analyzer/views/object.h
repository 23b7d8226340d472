// One object as a debugger shows it: its values, its elements or entries, and its references both ways.
#pragma once

#include "analyzer/queries/page.h"
#include "analyzer/views/heap.h"

// The choices of `--only`, in their order, and then all of them together.
typedef enum { OBJECT_CONTENTS, OBJECT_INCOMING, OBJECT_OUTGOING, OBJECT_WHOLE } ObjectPart;

// The page applies to each of its lists. A byte[] has 16 elements to a row.
void view_object(DocNode *parent, Query *query, ObjectIndex object, ObjectPart part, Page page);

// "next", "[3]", "local in Ledger.sort"
const char *view_edge_name(Query *query, ObjectIndex source, uint64_t edge, Arena *arena);
