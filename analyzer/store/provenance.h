// What an index's holdings and facts were made with. An index of release 0.1.0 has none of this.
#pragma once

#include "analyzer/store/store.h"
#include "base/arena.h"

typedef struct {
    const char *name;
    uint32_t origin; // an Origin
} PackageOrigin;

typedef struct {
    uint64_t facts_version; // 0 if the index does not say
    uint64_t knowledge_digest;
    const char **packs; // their names
    size_t pack_count;
    PackageOrigin *packages; // whose code each is, as worked out from the dump
    size_t package_count;
} Provenance;

void provenance_save(const Provenance *provenance, Store *store);
Provenance provenance_load(Store *store, Arena *arena);
