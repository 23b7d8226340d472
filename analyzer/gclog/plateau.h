// Whether a log shows that a floor has stopped rising. Few points show nothing, and neither do points between
// which little was allocated.
#pragma once

#include "analyzer/gclog/points.h"

// `points` are all from the end of start-up on, upper bounds too, and `end` is the end of the run. Returns
// those points of one kind that prove the plateau, or none.
GcPoints gc_plateau_proof(GcPoints points, GcPoint end, Arena *arena);
