// Looks at where a suspect is held and at a sample of its contents, and sets the facts that the verdict
// weighs.
#pragma once

#include "analyzer/diagnose/suspects.h"

void probes_examine(Heap *heap, Suspect *suspect, Arena *arena);
