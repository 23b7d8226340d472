#include "analyzer/gclog/ids.h"

#include "base/memory.h"

enum { WINDOW = 64 };

void gc_ids_see_other(GcIds *ids, int64_t id, GcOutput *output) {
    GcSkipped *missing = &output->notes->missing;
    if (id < ids->next) {
        // A collection that encloses others, or runs beside them, may be logged after them.
        int64_t age = ids->next - 1 - id;
        uint64_t bit = age < WINDOW ? (uint64_t)1 << age : 0;
        missing->count -= (ids->skipped & bit) != 0;
        ids->skipped &= ~bit;
        return;
    }
    int64_t gap = ids->next == 0 || ids->began_late ? 0 : id - ids->next, step = id + 1 - ids->next;
    ids->began_late = ids->next == 0 && id > 0;
    ids->next = id + 1;
    ids->skipped = step < WINDOW ? ids->skipped << step : 0;
    if (gap == 0) return;
    ids->skipped |= UINT64_MAX >> (WINDOW - MIN(gap, WINDOW - 1)) << 1;
    gc_skipped_add(missing, output->path, output->line);
    missing->count += (uint64_t)gap - 1;
}

void gc_ids_see_pause(GcIds *ids, int64_t id, GcKind kind, GcOutput *output, bool has_ended) {
    if (kind > GC_DEGENERATED || id == GC_UNKNOWN) return;
    // Serial and CMS end a young collection only after the full one that it led to.
    bool is_enclosed = ids->announced.kind == GC_YOUNG && kind == GC_FULL;
    if (ids->announced.line != 0 && ids->announced.id < id && !is_enclosed)
        gc_output_not_understood(output, ids->announced.line);
    ids->announced.line = has_ended ? 0 : output->line;
    ids->announced.id = id;
    ids->announced.kind = kind;
}
