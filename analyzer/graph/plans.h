// For each class, where the references lie in its instances' records. This is what keeps the second pass from
// ever walking a class hierarchy or comparing a name.
#pragma once

#include "analyzer/graph/catalog.h"

typedef struct {
    uint32_t offset;
    Slot slot;
} PlannedReference;

typedef struct {
    const PlannedReference *references;
    uint32_t reference_count;
    uint32_t size;
    uint32_t field_bytes;     // a record that is shorter than this is damaged
    uint32_t stack_words_end; // for a StackChunk, the end of its `size` field; otherwise 0
    HprofId class_edge;       // the class's id, or 0 if it is a root and needs no edges
} Plan;

// One for each class, in the arena.
Plan *plans_create(const Catalog *catalog, const HeapModel *model, Arena *arena);
