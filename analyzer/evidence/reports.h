// Reads a text file for all the reports in it: class histograms, native memory summaries, crash logs, thread
// dumps, flags, files of /proc and of a cgroup, and samples. Any other text may stand between them, as in a
// console's log or a pasted session. The file may be packed, or in UTF-16.
#pragma once

#include "analyzer/evidence/measurements.h"
#include "analyzer/knowledge/knowledge.h"
#include "base/error.h"

// Begins a source for each report. A file with none is no error.
bool reports_read(Measurements *measurements, const char *path, const Knowledge *knowledge, Error *error);
