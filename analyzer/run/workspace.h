// A scratch folder, and the processes that work in it. Neither outlives heapsift, however that ends: a
// janitor kills what still runs and removes the folder.
#pragma once

#include "base/arena.h"
#include "base/janitor.h"

typedef struct {
    const char *folder; // absolute
    Janitor janitor;
} Workspace;

// Makes a private folder inside `parent`. With an `identity`, which may be NULL, it has the same name each
// time, so a second workspace waits until the first is closed. Close the workspace after a failure too.
bool workspace_open(Workspace *workspace, const char *parent, const char *identity, Arena *arena,
                    Error *error);
void workspace_close(Workspace *workspace);

// Names the process group that now runs, or 0 for none.
bool workspace_tell_janitor(const Workspace *workspace, pid_t group);
