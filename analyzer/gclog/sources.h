// The logs behind the paths that a user gives: files, pipes, and the members of archives.
#pragma once

#include "analyzer/gclog/blocks.h"
#include "base/arena.h"

typedef struct {
    const char *name; // As messages give it.
    const char *path; // NULL if the text is a copy in the scratch file.
    GcExtent copy;
    double modified; // Seconds since 1970, or NAN.
    bool is_truncated, is_recording;
} GcSource;

// `{0}` is an empty one.
typedef struct {
    ARRAY(GcSource) list;
    // The rest is private.
    GcBlocks only; // A lone log stays open, so that a pipe needs no copy.
    GcScratch scratch;
    GcExtent unread;
    Arena arena;
} GcSources;

// Destroy the sources after a failure too. If there are several, each can be opened any number of times.
bool gc_sources_gather(GcSources *sources, const char *const *paths, size_t count, Error *error);
// Opens one at a time, at its first block and with its layout mended. Close the blocks after a failure too.
bool gc_sources_open(GcSources *sources, const GcSource *source, GcBlocks *blocks, Error *error);
void gc_sources_destroy(GcSources *sources);
