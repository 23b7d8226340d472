// Runs a program under a workspace's janitor, with a time limit.
#pragma once

#include "analyzer/run/workspace.h"

#include <stdint.h>

typedef struct {
    bool timed_out;
    int status; // 128 and the signal's number, if one ended it
    double seconds;
    uint64_t peak_resident;
    const char *output; // the end of its standard output and error, together
} ProcessEnd;

// Runs the program at words[0], with no shell and no input, in `folder`. The words end with NULL. Its whole
// process group is killed when it ends or its time is up. How it ended is no failure of this function.
bool process_run(const Workspace *workspace, const char *const *words, const char *folder, double time_limit,
                 ProcessEnd *end, Arena *arena, Error *error);
