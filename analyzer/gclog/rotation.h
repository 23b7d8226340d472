// The names that JVMs and logrotate give to the files of a rotated log: gc.log.3, gc.log.3.current,
// gc.log.003, gc.log-20260301, each perhaps compressed.
#pragma once

#include "base/arena.h"
#include "base/memory.h"

#include <stdbool.h>

typedef ARRAY(const char *) GcPaths;

// Whether the name is that of the file which was being written.
bool gc_rotation_is_current(const char *name);
// Adds the files beside `path` that belong to its set by their names, unless `paths` has them. The new paths
// live in the arena.
void gc_rotation_add_set(GcPaths *paths, const char *path, Arena *arena);
