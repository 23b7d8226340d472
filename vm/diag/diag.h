// What the VM tells the outside world: logs, event logs and heap dumps. All of it listens to the runtime's
// events.
#pragma once

#include "base/error.h"
#include "vm/gc/heap.h"
#include "vm/runtime/exceptions.h"

// Opens the logs and starts to listen, after the heap has been created.
bool diag_start(const char *java_version, Error *error);
// Ends the logs and the process.
_Noreturn void diag_exit(int status);

// Writes an HPROF file, which must not exist yet. `failed` is the thread that ran out of memory, if one did.
bool dump_write(const char *path, const Thread *failed, Error *error);
// A program that handles an error of direct buffers or threads may dump by itself, since HotSpot does not. If
// it picks the path of the VM's dump for that error, this renames that dump.
void diag_make_way(const char *path);

// The cause as HotSpot names it, or NULL.
const char *diag_cause_name(Cause cause);
// A file name with %p replaced by the process's id. The caller frees it.
char *diag_expand_path(const char *pattern);

// The GC log in HotSpot's unified text.
void gc_text_start(const char *java_version);
void gc_text_collection(const Collection *collection, bool ended);
void gc_text_exit(void);

// The same events as JSON Lines (docs/gc-logs.md). These do nothing unless events_open has been called.
bool events_open(const char *path, const char *java_version, Error *error);
void events_collection(const Collection *collection);
void events_out_of_memory(MemoryArea area, uint64_t requested);
void events_exit(void);
