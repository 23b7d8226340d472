// A private folder in the JVM's own file system, through which it is given a file or hands one over. It is
// never in memory, since what a process writes there counts against its own limit. A janitor removes it.
#pragma once

#include "analyzer/live/launch.h"
#include "base/janitor.h"

typedef struct {
    const Jvm *jvm;
    const char *path; // as the JVM sees it
    const char *name; // in `parent`
    int parent, folder;
    Janitor janitor;
} Handover;

typedef struct {
    const char *destination; // The folder to which a file will be taken. It is tried first.
    uint64_t bytes;          // of that file
    bool is_written_twice;   // The JVM needs room for a copy while it writes.
} HandoverNeed;

// Checks the room in both places. Close it after a failure too.
bool handover_open(Handover *handover, const Jvm *jvm, const Launch *launch, HandoverNeed need, Arena *arena,
                   Error *error);
void handover_close(Handover *handover);

bool handover_give(const Handover *handover, const char *name, const char *text, Error *error);
// Moves a file that the JVM wrote to `path`, in place of any there, and makes it ours and private.
bool handover_take(const Handover *handover, const char *name, const char *path, Error *error);
