// JDK 25 writes the heap data to NAME.p0, NAME.p1 and so on, then adds each to NAME and removes it. One that
// is killed meanwhile leaves the rest beside the main file.
#pragma once

#include "hprof/file.h"

// Whether the name ends as that of a part does.
bool parts_is_name(const char *path);
bool parts_exist(const char *path);
// Whether the file lacks the record that ends a dump.
bool parts_are_missing(const HprofFile *file);
// Adds the parts to the unpacked copy of the main file. Nothing says how many there were, so the dump still
// counts as truncated. Fails if the main file stops short of the heap data, for it then lacks the classes'
// names.
bool parts_join(HprofFile *file, const char *path, HprofAccess access, Error *error);
