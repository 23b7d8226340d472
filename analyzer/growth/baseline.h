// What is kept of an earlier dump to measure growth from: names and sizes, with no addresses and no contents.
//
// A baseline made from a heap equals the one read back from its file, so either gives the same answers.
#pragma once

#include "analyzer/growth/named_sizes.h"
#include "analyzer/ownership/holdings.h"

#define BASELINE_FORMAT "heapsift-baseline"

enum {
    BASELINE_VERSION = 2,
    BASELINE_LEAST_BYTES = 1024, // owners and the platform's classes are left out below this
    BASELINE_MOST_FILE_BYTES = 64 << 20,
};

// How baseline files spell the kinds of link.
extern const char *const BASELINE_LINK_NAMES[LINK_KIND_COUNT];

typedef struct {
    const char *path; // where it came from, for messages
    uint64_t objects, bytes, class_count, loaders, threads;
    uint64_t model, header_bytes, reference_bytes;
    uint64_t version;
    uint64_t direct_bytes;    // from version 2 on
    const char *java_version; // or NULL
    bool is_complete, has_owners;
    // Without those that are too small to matter, in preorder, with siblings sorted by name. They have no
    // examples.
    Holdings holdings;
    NamedSizes classes; // shallow bytes, by stable name
    NamedSizes owners;  // as owner_sizes.h measures them; they have no count of objects
    Arena arena;
} Baseline;

// Measuring the owners takes a pass over the whole heap, and only budgets need them.
Baseline *baseline_of_heap(Query *query, uint64_t direct_bytes, bool with_owners);
// Whether the path names a baseline rather than a dump or an index. False for a pipe, which is left unread.
bool baseline_is_file(const char *path);
// Returns NULL on failure.
Baseline *baseline_read(const char *path, Error *error);
// Accepts NULL.
void baseline_destroy(Baseline *baseline);

// The property java.version, or NULL if the dump does not tell it.
const char *baseline_java_version(Query *query, Arena *arena);

// In version 1, the size of an owner lacks its indirect bytes.
static inline bool baseline_has_current_owners(const Baseline *baseline) {
    return baseline->has_owners && baseline->version > 1;
}

// Fails if the baseline was measured with another heap model.
bool baseline_check_model(const Baseline *baseline, const Heap *heap, Error *error);
// Whether the two JVMs gave the same objects the same sizes.
bool baseline_has_layout_of(const Baseline *baseline, const Heap *heap);
// The holdings of a heap of that size are kept from this many bytes on.
uint64_t baseline_least_holding(uint64_t heap_bytes);
