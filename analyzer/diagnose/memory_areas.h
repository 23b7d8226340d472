// All of the process's memory that a dump can account for, in and outside the heap.
#pragma once

#include "analyzer/diagnose/findings.h"
#include "analyzer/diagnose/situation.h"

typedef struct {
    const char *name;      // heap, metaspace, direct, mapped, zlib, threads or other
    uint64_t bytes, limit; // a limit of 0 is unknown
    const char *owner;     // that holds most of it, or NULL
    bool is_estimated;
} MemoryArea;

enum { MOST_MEMORY_AREAS = 7 };

typedef struct {
    MemoryArea items[MOST_MEMORY_AREAS];
    size_t count;
} MemoryAreas;

// Those that are in use.
MemoryAreas memory_areas_list(const Situation *situation, const Findings *findings);
