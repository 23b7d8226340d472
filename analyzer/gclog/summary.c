#include "analyzer/gclog/summary.h"

#include <stdlib.h>

void gc_summary_destroy(GcSummary *summary) {
    if (!summary) return;
    arena_destroy(&summary->arena);
    free(summary);
}

const char *gc_shape_name(GcShape shape) {
    static const char *const NAMES[] = {[GC_SHAPE_UNKNOWN] = "unknown",
                                        [GC_SHAPE_PLATEAU] = "plateau",
                                        [GC_SHAPE_CLIMB] = "climb",
                                        [GC_SHAPE_SPIKE] = "spike"};
    return NAMES[shape];
}

const char *gc_severity_name(GcSeverity severity) {
    static const char *const NAMES[] = {
        [GC_NOTE] = "note", [GC_WARNING] = "warning", [GC_CRITICAL] = "critical"};
    return NAMES[severity];
}
