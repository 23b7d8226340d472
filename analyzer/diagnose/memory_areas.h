// All of the process's memory that a dump can account for, in and outside the heap.
#pragma once

#include "analyzer/diagnose/findings.h"
#include "analyzer/diagnose/situation.h"
#include "analyzer/evidence/account.h"

// Servers had 4.3 to 5.4 KB of metaspace for each class when they ran out of it.
enum { METASPACE_PER_CLASS = 5 << 10 };

typedef struct {
    const char *name;      // heap, metaspace, direct, mapped, zlib, threads, code or other
    uint64_t bytes, limit; // a limit of 0 is unknown
    const char *owner;     // that holds most of it, or NULL
    bool is_estimated;
} MemoryArea;

enum { MOST_MEMORY_AREAS = 8 };

typedef struct {
    MemoryArea items[MOST_MEMORY_AREAS];
    size_t count;
} MemoryAreas;

// Those that are in use.
MemoryAreas memory_areas_list(const Situation *situation, const Findings *findings);
// Puts what was measured in the place of estimates, and adds the areas that are missing.
void memory_areas_add_measured(MemoryAreas *areas, const Account *account);
