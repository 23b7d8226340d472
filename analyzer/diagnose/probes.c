#include "analyzer/diagnose/probes.h"

void probes_examine(Heap *heap, Suspect *suspect, Arena *arena) {
    (void)heap, (void)suspect, (void)arena;
}
