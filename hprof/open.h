// Opens a dump, whatever it is wrapped in.
#pragma once

#include "hprof/file.h"

// A packed file, an archive or a pipe ("-" is standard input) is unpacked into nameless files in
// `scratch_folder`. The parts that a killed JVM left beside the file are joined to it. A file of another kind
// gets an error that says what it is. Returns NULL on failure.
HprofFile *hprof_file_open(const char *path, HprofAccess access, Error *error);
// Accepts NULL.
void hprof_file_close(HprofFile *file);
