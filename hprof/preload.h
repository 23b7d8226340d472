// Brings a dump that is not in the page cache into it. The passes over a dump jump and take turns, and a disk
// serves one plain read from start to end much faster.
#pragma once

#include "hprof/file.h"

// Does nothing if the dump is in the cache already or would not stay there. A failure to read is left for
// the passes to meet.
void hprof_preload(const HprofFile *file);
