// The places in a packed dump from which unpacking can start, kept in a file of their own beside the index.
//
// At the start of a gzip member or zstd frame a place is just two offsets. Inside a member it also needs the
// unpacker's state, which holds the 64 KiB before it. So the file is private, and no part of the index. It is
// only a cache: one that cannot be written, or does not fit the dump, is done without.
#pragma once

#include "base/memory.h"
#include "base/output.h"

#include <stdint.h>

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
    bool packing_is_cut;
    int descriptor;
} SeekTable;

// False unless it is a sound table of the dump as it is now. Otherwise close it.
bool seek_table_open(SeekTable *table, const char *path, const char *dump_path);
void seek_table_close(SeekTable *table);
// NULL if it is damaged. Release it with free().
void *seek_table_state(const SeekTable *table, const Stretch *stretch);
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
// The caller sets the stretch's hash once it knows it.
void seek_table_add(SeekTableDraft *draft, uint64_t offset, uint64_t consumed, const void *state,
                    size_t state_size);
void seek_table_end(SeekTableDraft *draft, bool is_kept);
