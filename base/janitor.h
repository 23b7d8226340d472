// A process that cleans up after this one, however this one ends, by SIGKILL too. It waits for this one's end
// of a pipe to close.
//
// A janitor inherits the pipes of those before it. So they work from the last to the first, and must be
// finished in that order.
#pragma once

#include "base/error.h"

#include <sys/types.h>

// `{0}` is none.
typedef struct {
    pid_t pid;
    int messages; // What is written here, the chore can read.
} Janitor;

// Runs at once in the new process, on a copy of this one's memory. `messages` ends when it is time to clean.
typedef void Chore(const void *context, int messages);

bool janitor_start(Janitor *janitor, Chore *chore, const void *context, Error *error);
// Sends a message of one byte, which means what the chore takes it to.
void janitor_tell(const Janitor *janitor);
// Returns when the chore is done.
void janitor_finish(Janitor *janitor);

// For chores. Waits until it is time to clean, and returns whether any message came.
bool janitor_wait(int messages);
// For chores. Follows no link, and enters no other file system.
void janitor_remove_tree(const char *folder);
