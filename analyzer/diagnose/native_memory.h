// Memory outside the heap that objects in it stand for: direct buffers, mapped files and zlib's streams. The
// packs say which objects those are.
#pragma once

#include "analyzer/diagnose/findings.h"

typedef struct {
    ObjectIndex object;
    NativeKind kind;
    uint64_t bytes;
} NativeBlock;

typedef ARRAY(NativeBlock) NativeMemory;

// Release the items with free().
NativeMemory native_memory_find(Query *query);

void native_memory_charge(const NativeMemory *memory, Charges *charges);
// Observes each kind's total and its main owner.
void native_memory_observe(Query *query, const NativeMemory *memory, const HoldingMap *map,
                           Findings *findings);
