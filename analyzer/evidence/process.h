#pragma once

#include "analyzer/evidence/report.h"

// A cgroup's file of one number can be told only by its name. Returns the name of one that a path or a
// command has in it, or NULL.
const char *process_cgroup_file(GcText text);
