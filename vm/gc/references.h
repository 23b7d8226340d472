// Soft, weak, final and phantom references. While tracing, a collector discovers a Reference instead of
// following its referent; when the strong objects are all known, this decides what becomes of each.
#pragma once

#include "vm/gc/work.h"

// Whether to discover a Reference whose referent is not known to be live. If not, the referent is traced.
bool references_wanted(const Object *reference, bool clear_soft);

typedef struct {
    Object *(*survivor)(Object *object); // Where it is now, or NULL if it has not been reached.
    void (*keep)(Ref *slot);
    void (*drain)(void); // Traces on from what was kept, and discovers nothing more.
} Liveness;

// Also sweeps the weak roots. The list is left empty.
void references_process(ObjectList *discovered, const Liveness *liveness);
// After each collection: soft references are kept longer the more of the heap is free.
void references_update_clock(size_t free_bytes);
