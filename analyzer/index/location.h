// Where a dump's index and its working files go.
#pragma once

#include "base/arena.h"
#include "hprof/file.h"

#define INDEX_SUFFIX ".heapsift.db"

// Where the index of that dump lies, or would. `chosen` is the user's wish, or NULL. Without one, the
// index of a pipe is not kept, and this is NULL.
const char *index_path_of(const char *dump_path, const char *chosen, Arena *arena);
// Whether `path` leads to the place beside that dump where its index lies, or would.
bool index_is_beside(const char *path, const char *dump_path);
// Empty unless the index is named after a dump.
const char *index_dump_path(const char *index_path, Arena *arena);
// Fails if the path holds something other than an index.
bool index_may_replace(const char *index_path, Error *error);

// Release 0.1.0 kept pieces of the heap in its seek tables. This removes any in the cache folder, and that of
// the dump or index at `path`.
void index_remove_old_seek_tables(const char *path, const char *chosen);

// Whether a later command would find the same file under that name.
bool index_can_reread(const char *path);
// A dump is unpacked beside its index, which may be NULL.
HprofAccess index_dump_access(const char *index_path, unsigned threads, Arena *arena);
