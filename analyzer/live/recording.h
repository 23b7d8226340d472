// A flight recording of our own, which samples where lasting objects are made. It stays in the JVM's memory,
// and has none of the events that hold its environment or arguments. A janitor stops it.
#pragma once

#include "analyzer/live/attach.h"
#include "base/janitor.h"

// `{0}` is one that was not started.
typedef struct {
    const Jvm *jvm;
    const Launch *launch;
    const char *name;
    bool is_running;
    Janitor janitor;
} Recording;

// `folder` is where it will be written. It is not needed for longer than `seconds`. Stop it after a failure
// too.
bool recording_start(Recording *recording, const Jvm *jvm, const Launch *launch, const char *folder,
                     double seconds, Arena *arena, Error *error);
// Writes what it has gained since the last time to `path`, in `folder`.
bool recording_write(const Recording *recording, const char *folder, const char *path, Error *error);
void recording_stop(Recording *recording);
