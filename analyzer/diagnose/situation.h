// What happened, before asking why: whether memory ran out, which kind, and how full it was.
#pragma once

#include "analyzer/diagnose/suspects.h"
#include "analyzer/gclog/summary.h"
#include "analyzer/heap/threads.h"

typedef struct {
    Heap *heap;
    const Facts *facts; // of the whole dump
    const GcRun *run;   // NULL without a log

    Area area;    // the one that ran out, or else the one most worth a look
    bool ran_out; // or is so full that it is about to
    bool was_thrown;
    FailingStack failing; // empty unless the dump was written for an OutOfMemoryError
    // The failing thread was enlarging an array, which needs the old one and the new one at once.
    bool was_growing;
    double firm_bytes; // the heap that no collection would give back
    // In a truncated dump with no log to make up for it, there may be much more.
    bool are_bytes_partial;
    double heap_limit;   // 0 if unknown
    bool is_limit_least; // only the objects' addresses tell it, and the heap may be larger
} Situation;

Situation situation_assess(Heap *heap, const Findings *findings, const GcRun *run);

// The log's trend for the area, or NULL.
const GcTrend *situation_trend(const Situation *situation);
// 0 if the limit is unknown.
double situation_fullness(const Situation *situation);
