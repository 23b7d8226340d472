// The smallest heap in which a program completes, by experiment: the limit is doubled until it does, and then
// bisected. Where the program ran out of metaspace or direct memory, that limit is the one to vary.
#pragma once

#include "analyzer/diagnose/verdict.h"
#include "analyzer/run/lab.h"

typedef enum { NEED_FOUND, NEED_OUTGROWS, NEED_UNDECIDED, NEED_COUNT } NeedResult;

typedef struct {
    uint64_t limit;
    Ending ending;
    double seconds;
} Attempt;

typedef struct {
    NeedResult result;
    Area area;
    uint64_t least; // if it was found
    const char *finding;
    ARRAY(Attempt) attempts; // in the order of their runs, the scenario's own first
    bool bears_on_verdict;
    Experiment experiment;
} MinHeap;

// `first` is the scenario's own run, which completed or ran out. Release the attempts with free().
bool min_heap_find(MinHeap *search, Lab *lab, const Run *first, Error *error);
// After a search that found a size: one more run, with a little more than that, which leaves a dump.
bool min_heap_run_with_room(const MinHeap *search, Lab *lab, Run *run, Error *error);
