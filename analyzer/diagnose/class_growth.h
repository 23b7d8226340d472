// Finds the holdings of a dump that account for the growth which histograms measured by class.
//
// A holding is proven to have grown if a class gained more objects than the rest of the dump has of it.
// Strings and arrays are everywhere and prove nothing, and a large table of them could hide any growth. A
// holding of only those counts if most of it must be new to account for the gain, and no other fits as well.
#pragma once

#include "analyzer/diagnose/findings.h"
#include "analyzer/diagnose/measured.h"
#include "analyzer/evidence/trends.h"

enum { MOST_GROWN_HOLDINGS = 4 };

typedef struct {
    uint32_t holding;
    Measured measured;
    bool is_certain; // Otherwise it only may have grown.
} GrownHolding;

typedef struct {
    GrownHolding items[MOST_GROWN_HOLDINGS]; // the largest gain first
    size_t count;
    double explained; // the share of the classes' growth that they account for
} GrownHoldings;

// `heap` is the series of the whole heap.
GrownHoldings class_growth_match(Findings *findings, const Trends *trends, const Measured *heap);
// Whether the dump lacks the classes that the histograms have most of, and so is of another program.
bool class_growth_is_foreign(const Heap *heap, const Trends *trends);
