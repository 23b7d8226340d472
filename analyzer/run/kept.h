// The dump and the log that `run --keep` leaves are real ones, which their content cannot tell from a user's
// own. So a receipt beside them lists each by its size and time of change, and only a listed file is ever
// replaced.
#pragma once

#include "base/error.h"

#include <stddef.h>

// Fails if the path holds a dump, an index or a GC log that the receipt does not list.
bool kept_may_replace(const char *receipt, const char *path, Error *error);
// Writes a receipt for those of the paths that exist.
bool kept_record(const char *receipt, const char *const *paths, size_t count, Error *error);
