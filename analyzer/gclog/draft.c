#include "analyzer/gclog/draft.h"

#include <math.h>
#include <string.h>

enum { MEGABYTE = 1 << 20 };

void gc_draft_clear(GcDraft *draft, int64_t id) {
    if (!draft->is_blank) {
        draft->event = GC_BLANK_EVENT;
        draft->start = (GcStamp){NAN, NAN};
        for (int kind = 0; kind < GC_REGION_KINDS; kind++) draft->regions[kind] = (GcSpace){0};
        draft->has_regions = false;
        draft->young_live = GC_UNKNOWN;
        draft->old_live = 0;
    }
    draft->is_blank = true;
    draft->event.id = id;
}

// A log that starts after the header does not give the region size, but it is a power of two that fits.
static int64_t guess_region_size(const GcDraft *draft) {
    int64_t regions = 0, size = MEGABYTE;
    for (int i = 0; i < GC_REGION_KINDS; i++) regions += draft->regions[i].before;
    while (regions > 0 && size < 512 * MEGABYTE && size * regions < draft->event.heap.before * 0.95)
        size *= 2;
    return size;
}

void gc_draft_complete_sizes(GcDraft *draft, int64_t region_size) {
    GcEvent *event = &draft->event;
    if (draft->has_regions) {
        const GcSpace *count = draft->regions;
        int64_t size = region_size > 0 ? region_size : guess_region_size(draft);
        event->young = (GcSpace){(count[GC_EDEN].before + count[GC_SURVIVOR].before) * size,
                                 (count[GC_EDEN].after + count[GC_SURVIVOR].after) * size,
                                 (count[GC_EDEN].capacity + count[GC_SURVIVOR].after) * size};
        event->old.before = (count[GC_OLD].before + count[GC_ARCHIVE].before) * size;
        event->old.after = (count[GC_OLD].after + count[GC_ARCHIVE].after) * size;
        event->old.capacity = event->heap.capacity;
        event->humongous = count[GC_HUMONGOUS].after * size;
    } else if (event->young.after != GC_UNKNOWN && event->old.after != GC_UNKNOWN) {
        // The generations are in kilobytes, where the whole is rounded down to megabytes.
        event->heap.before = event->young.before + event->old.before;
        event->heap.after = event->young.after + event->old.after;
    }
}

// Serial and CMS log a full collection inside the young one that led to it, and CMS a young one inside a
// remark. The inner one ends first and has the later id.
static bool encloses(const GcEvent *outer, const GcEvent *inner) {
    if (outer->id >= inner->id || inner->id - outer->id > 3 || outer->duration < inner->duration)
        return false;
    if (outer->kind == GC_YOUNG) return inner->kind == GC_FULL;
    return outer->kind == GC_REMARK && strcmp(inner->cause.text, "CMS Final Remark") == 0;
}

bool gc_draft_absorb(GcDraft *draft, const GcEvent *inner) {
    GcEvent *outer = &draft->event;
    if (!encloses(outer, inner)) return false;
    outer->flags |= inner->flags;
    if (inner->kind == GC_FULL) outer->kind = GC_FULL;
    if (outer->young.after == GC_UNKNOWN) outer->young = inner->young;
    if (outer->old.after == GC_UNKNOWN) outer->old = inner->old;
    if (outer->metaspace.after == GC_UNKNOWN) outer->metaspace = inner->metaspace;
    if (inner->phase_duration > gc_or_zero(outer->phase_duration)) {
        outer->phase = inner->phase;
        outer->phase_duration = inner->phase_duration;
    }
    return true;
}
