// The GC logs of a running JVM. They are told by their content among the files that it has open for writing,
// so it does not matter how they were asked for, or what %p and %t came to.
#pragma once

#include "analyzer/live/jvm.h"

// Copies them into the folder, with their rotated files, and sets how many there were.
bool gc_logs_copy(const Jvm *jvm, const char *folder, size_t *count, Error *error);
