// In deterministic mode the JDK's libraries call these in place of the C library's functions, so that nothing
// that differs between two runs reaches the heap, and no thread waits for another while it has the turn.
// Only the thread that has the turn calls them, so they need no locks.
#pragma once

#include "vm/jni/env.h"

#include <sys/stat.h>

void repeatable_start(void);
// The replacement for a function, or NULL.
const void *repeatable_function(const char *name);

// What follows is for the files that define the replacements.

extern const Export REPEATABLE_FILES[], REPEATABLE_SOCKETS[], REPEATABLE_WAITS[];

// When the run began, by the clock that the kernel gives files their times from.
extern struct timespec repeatable_real_start;

void repeatable_note_write(const struct stat *file);
// Gives up the turn until a call on the descriptor will not block. False, with EINTR, if woken before.
bool repeatable_await(int descriptor, short events);
