// Which sources are of one run of one JVM. A service that died has usually been restarted, and a folder may
// hold the files of several.
#pragma once

#include "analyzer/evidence/measurements.h"

// Chooses the dump's run, or else the one with most sources, and sets the measurements' JVM to it. Each
// source that contradicts it gets its reason for being set aside.
void runs_choose(Measurements *measurements);
