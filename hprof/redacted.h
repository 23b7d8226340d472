// The mark by which a redacted copy is told from a real dump, so that `redact` can replace its own output.
#pragma once

#include "hprof/file.h"

#include <stddef.h>

enum { HPROF_MOST_MARK_BYTES = 64 };

// Makes the record that a redacted copy has straight after its header, and returns its size. It is a symbol
// that nothing uses, so other tools pass over it.
size_t hprof_redacted_mark(unsigned id_bytes, uint8_t record[HPROF_MOST_MARK_BYTES]);
// Whether the window's dump starts with that record.
bool hprof_has_redacted_mark(HprofWindow *window);
// Whether the file is a plain, marked copy with nothing added to it.
bool hprof_is_redacted(const char *path);
