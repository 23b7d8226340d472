// The private folder in which evidence is gathered. Unless it is kept, a janitor takes it away again, so a
// capture that fails or is killed leaves nothing.
#pragma once

#include "base/arena.h"
#include "base/janitor.h"

#include <stdint.h>

typedef struct {
    const char *path; // absolute
    bool was_there;
    Janitor janitor;
} Folder;

// `path` must be new or empty, and on a disk. NULL is a temporary one. Close it after a failure too.
bool folder_open(Folder *folder, const char *path, Arena *arena, Error *error);
void folder_keep(const Folder *folder);
void folder_close(Folder *folder);

// Whether a folder has that room, and some to spare for the JVM's own files.
bool folder_has_room(const char *path, uint64_t bytes);
// Copies an open file to a new private one at `path`.
bool folder_copy(int file, const char *path, Error *error);
