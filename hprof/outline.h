// The top-level records of one dump: its names and stack traces, and where its heap data lies.
#pragma once

#include "base/arena.h"
#include "base/long_array.h"
#include "base/map.h"
#include "hprof/file.h"

// A run of heap items in the file.
typedef struct {
    uint64_t start, end;
} HprofSpan;

typedef struct {
    ARRAY(HprofSpan) segments;
    unsigned dump_number, dump_count; // counted from 1
    // The file ends inside the dump. The last segment may then end inside an item.
    bool is_truncated;
    // The records end there, inside some dump. Cut the file with hprof_damage_locate(), and read it again.
    HprofDamage damage;
    uint64_t extra_bytes; // after the last dump, and not records

    HprofWindow window;
    Map symbols, frames, traces; // id or serial -> the offset of its record
    // HotSpot counts its frames, and a million threads have too many for a map. So the offsets of those with
    // low ids are here instead, by id, with 0 for none.
    LONG_ARRAY(uint64_t) numbered_frames;
    Map class_names; // class id -> symbol id
    Map class_ids;   // class serial -> class id
} HprofOutline;

// Reads dump `dump_number` of the file, or the last one for 0. Destroy the outline after a failure too.
bool hprof_outline_read(HprofOutline *outline, const HprofFile *file, unsigned dump_number, Error *error);
void hprof_outline_destroy(HprofOutline *outline);

// Before many look-ups: reads all that stands before the heap data at once, unless it is large.
void hprof_outline_load_names(HprofOutline *outline);
// The look-ups read the file, so threads may not share them. Texts are UTF-8, and NULL if the file lacks
// them.
const char *hprof_outline_symbol(HprofOutline *outline, HprofId id, Arena *arena);
// Spelled as in Java source.
const char *hprof_outline_class_name(HprofOutline *outline, HprofId class_id, Arena *arena);
// The frames of a trace from the top down; one that the file lacks is all zeros. Release them with free().
HprofFrame *hprof_outline_trace(HprofOutline *outline, uint32_t serial, uint32_t *count);
