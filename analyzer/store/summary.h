// The facts about a whole dump, as the index's `summary` table keeps them.
#pragma once

#include "analyzer/store/schema.h"
#include "analyzer/store/store.h"

// Says whether an index still describes its dump.
typedef struct {
    uint64_t file_bytes, modified_nanoseconds;
    uint64_t sample_hash; // of the file's two ends
} Fingerprint;

// Why a dump lacks the root of live objects (graph/unlisted.h).
typedef enum {
    UNLISTED_CLASS_VALUE,
    UNLISTED_VIRTUAL_LOCAL,
    UNLISTED_LOCAL,
    UNLISTED_OTHER,
    UNLISTED_COUNT
} UnlistedRoot;

// Their kinds in the `roots` table, and so in chains and baselines.
extern const char *const UNLISTED_ROOT_NAMES[UNLISTED_COUNT];

// Every member is a uint64_t, so that one table can save and load them.
typedef struct {
    Fingerprint source;
    Fingerprint history; // of the file beside it; zeros if there is none
    uint64_t model;      // its place in HEAP_MODELS
    uint64_t dump_number, dump_count;
    uint64_t dump_bytes; // unpacked, and up to any damage
    uint64_t epoch_milliseconds, id_bytes, is_android;

    uint64_t has_allocation_traces;
    uint64_t is_complete;
    uint64_t has_roots;           // false when a truncated dump ends before them
    uint64_t orphans;             // objects of a truncated dump that were made roots for want of a holder
    uint64_t dangling_references; // to objects that the dump lacks

    uint64_t header_bytes, array_header_bytes, reference_bytes, alignment;
    uint64_t first_dumped_object; // those before it are classes or invented

    uint64_t objects[REACH_COUNT], bytes[REACH_COUNT];
    uint64_t classes, loaders, roots, top_dominators; // all reachable

    // Release 0.1.0 wrote none of these. An index that lacks one reads as 0.
    uint64_t damage;                         // an HprofCause: why reading stopped at `dump_bytes`
    uint64_t extra_bytes;                    // after the end of a complete dump
    uint64_t shared_objects, shared_bytes;   // Android's image and zygote heaps, whose objects have no size
    uint64_t cut_arrays;                     // that the JVM shortened to fit a record
    uint64_t unlisted_bytes[UNLISTED_COUNT]; // counted as reachable, though no listed root reaches them
} Summary;

void summary_save(const Summary *summary, Store *store);
void summary_load(Summary *summary, Store *store);

// Reachable in any way.
uint64_t summary_objects(const Summary *summary);
uint64_t summary_bytes(const Summary *summary);
