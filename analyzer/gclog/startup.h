// Finds where an application's start-up ends: the first steep load, before the floor rises more slowly or not
// at all.
#pragma once

#include "analyzer/gclog/points.h"

// `envelope` is that of all points from the JVM's start on, upper bounds too. Returns the index of the last
// point of start-up, or the count if none stands out.
size_t gc_startup_end(GcPoints envelope, bool is_exhausted, bool is_timed);
