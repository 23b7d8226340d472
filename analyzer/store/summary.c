#include "analyzer/store/summary.h"

#include "base/memory.h"

#include <stddef.h>
#include <string.h>

const char *const UNLISTED_ROOT_NAMES[UNLISTED_COUNT] = {
    [UNLISTED_CLASS_VALUE] = "held by a ClassValue",
    [UNLISTED_VIRTUAL_LOCAL] = "local of a virtual thread",
    [UNLISTED_LOCAL] = "local (this dump lists none)",
    [UNLISTED_OTHER] = "alive, but the dump gives no root",
};

#define MEMBER(name, member)                                                                                 \
    { name, offsetof(Summary, member) }
#define STRENGTH(name, level) MEMBER(name "_objects", objects[level]), MEMBER(name "_bytes", bytes[level])

static const struct {
    const char *name;
    size_t offset;
} MEMBERS[] = {
    MEMBER("source_bytes", source.file_bytes),
    MEMBER("source_modified", source.modified_nanoseconds),
    MEMBER("source_hash", source.sample_hash),
    MEMBER("history_bytes", history.file_bytes),
    MEMBER("history_modified", history.modified_nanoseconds),
    MEMBER("history_hash", history.sample_hash),
    MEMBER("model", model),
    MEMBER("dump_number", dump_number),
    MEMBER("dump_count", dump_count),
    MEMBER("dump_bytes", dump_bytes),
    MEMBER("epoch_milliseconds", epoch_milliseconds),
    MEMBER("id_bytes", id_bytes),
    MEMBER("is_android", is_android),
    MEMBER("has_allocation_traces", has_allocation_traces),
    MEMBER("is_complete", is_complete),
    MEMBER("has_roots", has_roots),
    MEMBER("orphans", orphans),
    MEMBER("dangling_references", dangling_references),
    MEMBER("header_bytes", header_bytes),
    MEMBER("array_header_bytes", array_header_bytes),
    MEMBER("reference_bytes", reference_bytes),
    MEMBER("alignment", alignment),
    MEMBER("first_dumped_object", first_dumped_object),
    STRENGTH("strong", REACH_STRONG),
    STRENGTH("soft", REACH_SOFT),
    STRENGTH("weak", REACH_WEAK),
    STRENGTH("final", REACH_FINAL),
    STRENGTH("phantom", REACH_PHANTOM),
    STRENGTH("unreachable", REACH_NONE),
    MEMBER("classes", classes),
    MEMBER("loaders", loaders),
    MEMBER("roots", roots),
    MEMBER("top_dominators", top_dominators),
    MEMBER("damage", damage),
    MEMBER("extra_bytes", extra_bytes),
    MEMBER("shared_objects", shared_objects),
    MEMBER("shared_bytes", shared_bytes),
    MEMBER("cut_arrays", cut_arrays),
    MEMBER("class_value_bytes", unlisted_bytes[UNLISTED_CLASS_VALUE]),
    MEMBER("virtual_local_bytes", unlisted_bytes[UNLISTED_VIRTUAL_LOCAL]),
    MEMBER("unlisted_local_bytes", unlisted_bytes[UNLISTED_LOCAL]),
    MEMBER("rootless_bytes", unlisted_bytes[UNLISTED_OTHER]),
};

_Static_assert(COUNT_OF(MEMBERS) * sizeof(uint64_t) == sizeof(Summary), "every member has a row");

// The members before this offset are in every index.
enum { REQUIRED_BYTES = offsetof(Summary, damage) };

void summary_save(const Summary *summary, Store *store) {
    sqlite3_stmt *insert = store_prepare(store, "INSERT INTO summary VALUES (?, ?)");
    for (size_t i = 0; i < COUNT_OF(MEMBERS); i++)
        store_run(store, insert, "tl", MEMBERS[i].name,
                  *(const uint64_t *)((const char *)summary + MEMBERS[i].offset));
    sqlite3_finalize(insert);
}

void summary_load(Summary *summary, Store *store) {
    *summary = (Summary){0};
    size_t found = 0;
    for (sqlite3_stmt *row = store_select(store, "SELECT name, value FROM summary");
         store_next(store, row);) {
        for (size_t i = 0; i < COUNT_OF(MEMBERS); i++) {
            if (strcmp(store_text(row, 0), MEMBERS[i].name) != 0) continue;
            *(uint64_t *)((char *)summary + MEMBERS[i].offset) = store_number(row, 1);
            found += MEMBERS[i].offset < REQUIRED_BYTES;
        }
    }
    if (found != REQUIRED_BYTES / sizeof(uint64_t) || (summary->id_bytes != 4 && summary->id_bytes != 8))
        store_damaged(store, "its summary is incomplete");
}

static uint64_t reachable_sum(const uint64_t by_reachability[REACH_COUNT]) {
    uint64_t sum = 0;
    for (Reachability level = REACH_STRONG; level < REACH_NONE; level++) sum += by_reachability[level];
    return sum;
}

uint64_t summary_objects(const Summary *summary) {
    return reachable_sum(summary->objects);
}

uint64_t summary_bytes(const Summary *summary) {
    return reachable_sum(summary->bytes);
}
