// The places in a packed dump from which unpacking can start, kept in a file of their own beside the index.
//
// A place is the start of a gzip member or zstd frame, and so just two offsets. Starting inside a member
// would take the 32 KiB of the heap before it, which must not be stored. The table is only a cache: one that
// cannot be written, or does not fit the dump, is done without.
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

// The longest is above the JVM's members. A stretch exceeds it only if one member does.
enum { SHORTEST_STRETCH = 256 * 1024, LONGEST_STRETCH = 2 << 20 };

// A stretch of the dump, up to the next one's offset.
typedef struct {
    uint64_t offset;   // unpacked
    uint64_t consumed; // of the packed file
    uint64_t hash;     // XXH3 of the unpacked bytes, or of the first LONGEST_STRETCH
} Stretch;

typedef struct {
    ARRAY(Stretch) stretches;
    uint64_t size; // unpacked
    uint64_t dump_identity;
} SeekTable;

// An empty table for the dump as it is now.
SeekTable seek_table_create(const char *dump_path);
void seek_table_add(SeekTable *table, Stretch stretch);
void seek_table_save(const SeekTable *table, const char *path);
// False unless it is a sound table of the dump as it is now. Otherwise destroy it.
bool seek_table_load(SeekTable *table, const char *path, const char *dump_path);
void seek_table_destroy(SeekTable *table);

uint64_t seek_table_stretch_end(const SeekTable *table, size_t number);

// Leaves a file of another kind as it is. Returns whether the name is now free.
bool seek_table_remove(const char *path);
// Removes the file only if it is a table of release 0.1.0, which holds pieces of the heap.
void seek_table_remove_old(const char *path);
