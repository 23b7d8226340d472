// Finds the holdings of a dump that account for the growth which histograms measured by class.
//
// A holding that gains members gains each of their classes in its own proportions. So the most that it can
// have grown is set by the class that grew least for its number there. The holding that can explain most is
// taken first, and the others may explain what is left. That tells a leak of Orders with their byte[] from a
// larger table of byte[] alone.
#pragma once

#include "analyzer/diagnose/measured.h"
#include "analyzer/evidence/trends.h"
#include "analyzer/ownership/holdings.h"

enum { MOST_GROWN_HOLDINGS = 4 };

typedef struct {
    uint32_t holding;
    Measured measured;
    bool is_certain; // No holding elsewhere fits the growth as well.
} GrownHolding;

typedef struct {
    GrownHolding items[MOST_GROWN_HOLDINGS]; // the largest gain first
    size_t count;
    double explained; // the share of the classes' growth that they account for
} GrownHoldings;

// `heap` is the series of the whole heap.
GrownHoldings class_growth_match(const Holdings *holdings, const Trends *trends, const Measured *heap,
                                 Arena *arena);
// Whether the dump lacks the classes that the histograms have most of, and so is of another program.
bool class_growth_is_foreign(const Heap *heap, const Trends *trends);
