// Follows a running JVM until there is evidence enough for a verdict, which is not made here: it decides only
// when to sample, when a dump is worth its pause, and when to end.
#pragma once

#include "analyzer/evidence/files.h"
#include "analyzer/evidence/trends.h"
#include "analyzer/live/capture.h"

typedef enum {
    WATCH_GOING,
    WATCH_GROWING,
    WATCH_STEADY,
    WATCH_TIME_UP,
    WATCH_INTERRUPTED,
    WATCH_JVM_ENDED
} WatchEnd;

// What could not be had.
typedef enum { GAP_HISTOGRAMS, GAP_RECORDING, GAP_DUMP, GAP_THREADS, GAP_LOGS, GAP_COUNT } Gap;

typedef struct Watch Watch;

// The caller sets the first four.
struct Watch {
    Capture *capture;
    double seconds;                   // 0 is until it can tell.
    double every;                     // between two histograms; 0 leaves it to their cost.
    void (*show)(const Watch *watch); // after each sample

    WatchEnd end;
    double elapsed, next_round, dumped_at; // seconds since its start; the last is 0 before a dump
    size_t rounds, histograms;
    Trends trends;               // as of the last round
    const char *gaps[GAP_COUNT]; // each a sentence that says what to do, or NULL
    EvidenceFiles files;
    Arena arena;
};

// The capture must be attached. Fills its folder. Destroy the watch after a failure too.
bool watch_run(Watch *watch, Error *error);
void watch_destroy(Watch *watch);
