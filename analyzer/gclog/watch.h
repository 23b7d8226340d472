// Follows one JVM run: its clock, what it allocates and promotes, its live floor, and thrash.
#pragma once

#include "analyzer/gclog/timeline.h"

// Why the JVM collected, as far as the findings care.
typedef enum {
    GC_FOR_SPACE,
    GC_FOR_METASPACE,
    GC_FOR_HUMONGOUS,
    GC_FOR_APPLICATION,
    GC_FOR_TOOL,
    GC_FOR_DUMP
} GcMotive;

// Full collections that follow each other closely and free little.
typedef struct {
    uint64_t count;
    GcEvent first, last;
    double start, end; // On the run's clock.
    double paused, freed;
    GcPoint floor;    // After the first.
    double allocated; // By the run, up to the last.
    uint64_t since;   // Collections since the last.
} GcThrash;

enum { GC_LEAST_THRASH = 3 };

typedef struct {
    GcRun run; // Without its trends and samples.
    GcTimeline timeline;
    uint64_t events;
    GcMotive motive; // Of the last event.
    double paused;
    bool starts_late; // The caller has left out earlier events.
    bool from_jvm_start, dumped;
    int64_t used, used_id; // The heap after the last collection, and that collection's id.
    double balance;        // Of allocation: all that was freed, plus what the heap gained.
    double promoted;
    uint64_t promotions, old_collections;
    GcPoint last[GC_LEVEL_COUNT]; // Measured.
    int64_t peak[GC_LEVEL_COUNT];
    // After a remark, the lowest that later collections get.
    GcPoint valley[GC_LEVEL_COUNT];
    bool seeks_valley, passed_valley;
    GcThrash thrash;                 // The latest, which may yet be too short to count.
    GcThrash last_thrash;            // The latest that counts.
    GcPoint failure[GC_LEVEL_COUNT]; // The level when an allocation in it last seems to have failed for good.
    bool after_needed_full;
} GcWatch;

void gc_watch_start(GcWatch *watch, int64_t number);
void gc_watch_event(GcWatch *watch, const GcEvent *event, const GcJvm *jvm);
// Call it after the run's last event.
void gc_watch_end(GcWatch *watch);
GcRun gc_watch_result(const GcWatch *watch, Arena *arena);
void gc_watch_destroy(GcWatch *watch);
