// What grows: the course of each level, native category and class over time.
#pragma once

#include "analyzer/evidence/account.h"

typedef struct {
    const char *name;
    Trend bytes;
    uint64_t first_objects, last_objects;
    double late_objects, late_bytes; // gained after the first third of the histograms
} ClassTrend;

typedef struct {
    Trend levels[LEVEL_COUNT];
    Trend *categories;   // one for each of the measurements'
    ClassTrend *classes; // all of the histograms', the largest gain first
    size_t class_count;
    Trend histograms; // their totals
    // The sum of the classes that climb. It shows a slow leak that the swings of the whole heap would hide.
    Trend climbing_classes;
    // How many classes had their first objects in the second half, if that is enough to show a start-up. Else
    // 0.
    size_t starting_classes;
    Account account;
} Trends;

// The measurements must be settled (settle.h). The result lives in the arena.
Trends trends_of(const Measurements *measurements, Arena *arena);
// The same for the classes alone, for which only the histograms need be dated and in order.
Trends trends_of_histograms(const Measurements *measurements, Arena *arena);
// Whether the heap, its classes, metaspace, threads, or direct or native memory climb, so that a dump is
// worth its pause. It takes four points or more.
bool trends_keep_growing(const Trends *trends);
