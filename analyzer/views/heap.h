// The parts that reports on a dump share.
#pragma once

#include "analyzer/ownership/chain.h"
#include "analyzer/report/document.h"

typedef struct {
    uint64_t top; // rows to show
    bool show_values;
} ViewOptions;

// The totals, under the key `heap`.
void view_heap(DocNode *parent, const Heap *heap);
// Says what a truncated or damaged dump lacks, what was left out of the sizes, and which of a file's dumps
// this is. Every report starts with it.
void view_caveats(DocNode *parent, const Heap *heap);
// The thread that ran out of memory and its stack, if there is one.
// If `is_brief`, people see its top and the application's frames.
void view_failing_thread(DocNode *parent, const Heap *heap, bool is_brief);
void view_chain(DocNode *parent, const char *key, const char *label, const Heap *heap, Chain chain);
// For people: how many rows a table left out.
void view_rest(DocNode *parent, uint64_t shown, uint64_t all, const char *things);

// Unlike doc_address() it keeps 0, which the boot loader has in MAT's model. Null for NO_OBJECT.
DocValue view_address(const Heap *heap, ObjectIndex object);
// For people: its class's name, "class com.acme.Order" for a class object, or a thread with its name.
const char *view_object_name(const Heap *heap, ObjectIndex object, Arena *arena);
DocValue view_share(const Heap *heap, uint64_t bytes);
