// Reads GC logs of any dialect into events. Memory does not grow with the size of the logs.
#pragma once

#include "analyzer/gclog/event.h"
#include "analyzer/gclog/read_notes.h"
#include "analyzer/gclog/rotation.h"
#include "base/error.h"

// Reads the files, of which "-" is standard input, oldest first whatever their order here. An event that
// they repeat is passed on once. Fails if they hold no collection at all; the sink has then received nothing.
bool gc_read(const char *const *paths, size_t count, GcSink sink, GcReadNotes *notes, Error *error);

// Adds the rotated files beside the given ones that are of the same JVM runs. The new paths live in the
// arena.
bool gc_add_rotated_files(GcPaths *paths, Arena *arena, Error *error);
