// The places in a packed dump from which unpacking can start, kept in a file of their own beside the index.
//
// At the start of a gzip member or zstd frame a place is just two offsets. Inside a member it also needs the
// unpacker's state, which holds the 64 KiB before it. So the file is private, and no part of the index. It is
// only a cache: one that cannot be written, or does not fit the dump, is done without.
#pragma once

#include "base/memory.h"
#include "base/output.h"
#include "base/stream.h"

#include <stdint.h>

// The longest is above the JVM's members, which then need no states. Only a zstd frame can exceed it.
enum { SHORTEST_STRETCH = 256 * 1024, LONGEST_STRETCH = 2 << 20 };

// A stretch of the dump, up to the next one's offset.
typedef struct {
    uint64_t offset;   // unpacked
    uint64_t consumed; // of the packed file
    uint64_t hash;     // XXH3 of the unpacked bytes
    uint64_t state_at, state_size, state_hash;
} Stretch;

typedef struct {
    ARRAY(Stretch) stretches;
    uint64_t size; // unpacked
    int descriptor;
} SeekTable;

// False unless it is a sound table of the dump as it is now. Otherwise close it.
bool seek_table_open(SeekTable *table, const char *path, const char *dump_path);
void seek_table_close(SeekTable *table);
uint64_t seek_table_stretch_end(const SeekTable *table, size_t number);
// False if its state is damaged.
bool seek_table_place(const SeekTable *table, const Stretch *stretch, StreamPlace *place);
// Leaves a file of another kind as it is. Returns whether the name is now free.
bool seek_table_remove(const char *path);

typedef struct {
    SeekTable table;
    Output output;
    uint64_t written;
    uint64_t dump_identity;
} SeekTableDraft;

// After a success, end the draft.
bool seek_table_begin(SeekTableDraft *draft, const char *path, const char *dump_path);
void seek_table_add(SeekTableDraft *draft, uint64_t offset, StreamPlace place);
// Of the stretch that was added last.
void seek_table_set_hash(SeekTableDraft *draft, uint64_t hash);
void seek_table_end(SeekTableDraft *draft, bool is_kept);
