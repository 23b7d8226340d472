// What happened, before asking why: whether memory ran out, which kind, and how full it was.
#pragma once

#include "analyzer/diagnose/suspects.h"
#include "analyzer/gclog/summary.h"

typedef struct {
    Heap *heap;
    const Facts *facts; // of the whole dump
    const GcRun *run;   // NULL without a log

    Area area;    // the one that ran out, or else the one most worth a look
    bool ran_out; // or is so full that it is about to
    bool was_thrown;
    uint32_t failing_thread;
    // The failing thread was enlarging an array, which needs the old one and the new one at once.
    bool was_growing;
    double firm_bytes; // the heap that no collection would give back
    double heap_limit; // 0 if unknown
} Situation;

Situation situation_assess(Heap *heap, const Findings *findings, const GcRun *run);

// The log's trend for the area, or NULL.
const GcTrend *situation_trend(const Situation *situation);
// 0 if the limit is unknown.
double situation_fullness(const Situation *situation);
