// What a flight recording says about collections, gathered from the many events over which it is spread.
// Times here are dates.
#pragma once

#include "analyzer/gclog/event.h"
#include "analyzer/jfr/reader.h"

// All events with one GC id.
typedef struct {
    GcEvent event; // Its duration is that of the whole collection, and NAN until that has been read.
    GcLabel collector;
    double paused, longest_pause;
    bool is_mixed;
    // What its pauses have shown, which may be in an earlier chunk.
    bool has_pauses, has_marked, is_young, is_old;
    bool was_given_up; // The next collection finished it in a pause.
} GcRecordedCollection;

// `{0}` is an empty one.
typedef struct {
    ARRAY(GcRecordedCollection) collections;
    Map positions;         // Of those, by id.
    ARRAY(GcEvent) others; // Pauses with their names as recorded, stalls, failures and the exit.
    GcJvm jvm;             // Its collector is that of the old generation, by the recording's name for it.
    double jvm_start;      // NAN unless the chunk tells.
    Arena arena;
} GcRecorded;

// Adds the reader's current chunk.
bool gc_recorded_read(GcRecorded *recorded, JfrReader *reader, Error *error);
// A blank one if the id is new. It lasts until the next call.
GcRecordedCollection *gc_recorded_collection(GcRecorded *recorded, int64_t id);
// Forgets all but the latest collections that have not ended.
void gc_recorded_keep_unfinished(GcRecorded *recorded);
// Leaves an empty one.
void gc_recorded_destroy(GcRecorded *recorded);
