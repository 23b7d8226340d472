// What a unified log has told of a collection, up to the line that ends it.
#pragma once

#include "analyzer/gclog/event.h"

// When a message was written. Either may be NAN.
typedef struct {
    double time, date;
} GcStamp;

typedef enum { GC_EDEN, GC_SURVIVOR, GC_OLD, GC_ARCHIVE, GC_HUMONGOUS, GC_REGION_KINDS } GcRegionKind;

typedef struct {
    GcEvent event;
    GcStamp start;
    GcSpace regions[GC_REGION_KINDS]; // G1's counts
    bool has_regions;
    bool is_blank; // Whoever writes to the draft resets this, which saves clearing it twice for each pause.
    int64_t young_live, old_live;
} GcDraft;

void gc_draft_clear(GcDraft *draft, int64_t id);
// Derives the generations' sizes from the regions, or the heap's from the generations. An unknown region size
// is 0.
void gc_draft_complete_sizes(GcDraft *draft, int64_t region_size);
// If the finished collection was a part of this one, takes over its details and returns true.
bool gc_draft_absorb(GcDraft *draft, const GcEvent *inner);
