// A scratch folder, and the processes that work in it. Neither outlives heapsift, however that ends: a
// janitor process waits for heapsift's end of a pipe to close, then kills what still runs and removes the
// folder.
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

typedef struct {
    const char *folder; // absolute
    pid_t janitor;      // 0 if there is none
    int to_janitor;
} Workspace;

typedef struct {
    bool timed_out;
    int status; // 128 and the signal's number, if one ended it
    double seconds;
    uint64_t peak_resident;
    const char *output; // the end of its standard output and error, together
} ProcessEnd;

// Makes a private folder inside `parent`. Close the workspace after a failure too.
bool workspace_open(Workspace *workspace, const char *parent, Arena *arena, Error *error);
void workspace_close(Workspace *workspace);

// Runs the program at words[0], with no shell and no input, in `folder`. The words end with NULL. Its whole
// process group is killed when it ends or its time is up. How it ended is no failure of this function.
bool workspace_run(Workspace *workspace, const char *const *words, const char *folder, double time_limit,
                   ProcessEnd *end, Arena *arena, Error *error);
