// It lies in the table of facts, in rows that are about no suspect.
#include "analyzer/store/provenance.h"

#include "base/memory.h"
#include "base/parse.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void provenance_save(const Provenance *provenance, Store *store) {
    sqlite3_stmt *insert = store_prepare(store, "INSERT INTO facts VALUES (NULL, ?, ?, ?)");
    char digest[32];
    snprintf(digest, sizeof digest, "%" PRIu64, provenance->knowledge_digest);
    store_run(store, insert, "tdt", "facts_version", (double)provenance->facts_version, digest);
    for (size_t i = 0; i < provenance->pack_count; i++)
        store_run(store, insert, "tdt", "pack", 1.0, provenance->packs[i]);
    for (size_t i = 0; i < provenance->package_count; i++)
        store_run(store, insert, "tdt", "package", (double)provenance->packages[i].origin,
                  provenance->packages[i].name);
    sqlite3_finalize(insert);
}

Provenance provenance_load(Store *store, Arena *arena) {
    Provenance provenance = {0};
    ARRAY(const char *) packs = {0};
    ARRAY(PackageOrigin) packages = {0};
    sqlite3_stmt *row = store_select(store, "SELECT name, value, subject FROM facts WHERE suspect IS NULL");
    while (store_next(store, row)) {
        const char *name = store_text(row, 0), *subject = arena_text(arena, store_text(row, 2));
        if (strcmp(name, "pack") == 0) ARRAY_PUSH(&packs, subject);
        if (strcmp(name, "package") == 0)
            ARRAY_PUSH(&packages, (PackageOrigin){subject, (uint32_t)store_number(row, 1)});
        if (strcmp(name, "facts_version") == 0 && parse_count(subject, &provenance.knowledge_digest))
            provenance.facts_version = store_number(row, 1);
    }
    provenance.packs =
        arena_copy(arena, packs.items, provenance.pack_count = packs.count, sizeof *packs.items);
    provenance.packages =
        arena_copy(arena, packages.items, provenance.package_count = packages.count, sizeof *packages.items);
    free(packs.items);
    free(packages.items);
    return provenance;
}
