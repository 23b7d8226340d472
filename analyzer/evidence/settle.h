// Makes one JVM's history of what the readers have added.
#pragma once

#include "analyzer/evidence/measurements.h"

// Sets aside the sources of other processes and runs, and takes their points out. Dates what has no date of
// its own, puts all in the order of time, and sets the measurements' JVM and limits. More may be added after
// it, if it is then called again.
void measurements_settle(Measurements *measurements);
