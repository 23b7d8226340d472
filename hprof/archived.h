// Finds the one dump in a zip or tar archive.
#pragma once

#include "hprof/unpack.h"

// `start` was read from `stream`, and is that of an archive. Reads the dump's header and fills the file's
// copy. Fails, with the names of the members, unless there is exactly one dump.
bool archived_unpack(HprofFile *file, Stream *stream, AlreadyRead start, HprofAccess access, Error *error);
