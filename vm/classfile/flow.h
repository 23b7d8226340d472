// What the passes that follow a method's control flow share.
#pragma once

#include "base/memory.h"
#include "vm/classfile/classfile.h"

// The bytecode indexes that are still to be visited. They are handed out in rising sweeps, so that what many
// branches change travels onward together.
typedef struct {
    uint64_t *bits;
    unsigned words, count, position;
} Worklist;

Worklist worklist_create(const Bytecode *code);
void worklist_add(Worklist *list, unsigned bci);
// The list must not be empty.
unsigned worklist_take(Worklist *list);
void worklist_destroy(Worklist *list);

typedef struct {
    uint32_t next;
    uint16_t handler;
} CoverageLink;

// Finds the handlers that cover an instruction without a look at the others. It is a binary tree over the
// code, where each handler is listed at the few nodes that make up its range.
typedef struct {
    const Bytecode *code;
    uint32_t *first_links; // For each node. Link 0 ends a list.
    ARRAY(CoverageLink) links;
    ARRAY(Handler) found;
} Coverage;

Coverage coverage_create(const Bytecode *code);
// Leaves the handlers in `found`, in no particular order, and returns their number.
size_t coverage_find(Coverage *coverage, unsigned bci);
void coverage_destroy(Coverage *coverage);
