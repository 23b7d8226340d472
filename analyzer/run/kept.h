// The dump and the log that `run --keep` leaves are real ones, which their content cannot tell from a user's
// own. So each gets a mark: the fraction of a second in its time of modification is set to a hash of its
// inode, its size and the whole seconds. Changing or copying the file loses the mark, and only a marked file
// is ever replaced.
#pragma once

#include "base/error.h"

// Fails if the path holds a dump, an index or a GC log without the mark.
bool kept_may_replace(const char *path, Error *error);
// If `from` is NULL or missing, `to` is removed: a file of an earlier run must not pass for a part of this
// one.
bool kept_move(const char *from, const char *to, Error *error);
// A file system with coarse times drops the mark, and the next run then refuses to replace the file.
void kept_mark(const char *path);
