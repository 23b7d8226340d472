// The one finder of accumulation points: the holdings where an amount gathers because one container has many
// members, or one list many links. It serves the suspects of one dump, and the growth between two.
#pragma once

#include "analyzer/ownership/holdings.h"

// What a holding was in an earlier dump.
typedef struct {
    uint64_t total[MEASURE_COUNT];
    uint64_t objects, folded;
} EarlierHolding;

typedef struct {
    uint32_t holding;
    // In the measure that was searched, and in bytes. Neither has what the points below it have. In a search
    // for growth, both are the growth.
    uint64_t amount, bytes;
    uint64_t bytes_below; // what was left out for that reason
} AccumulationPoint;

// The largest amount first. Release the items with free().
typedef ARRAY(AccumulationPoint) AccumulationPoints;

// The points with at least a hundredth of the whole.
AccumulationPoints accumulation_find(const Heap *heap, const Holdings *holdings, Measure measure);
// The points whose bytes grew by at least `least`. `earlier` has an item for each holding. A container is a
// point if it has more members; if it has as many and each has grown, the point is inside them.
AccumulationPoints accumulation_find_growth(const Heap *heap, const Holdings *holdings,
                                            const EarlierHolding *earlier, uint64_t least);

// Any holding as a point, with all its bytes.
static inline AccumulationPoint accumulation_at(const Holdings *holdings, uint32_t holding) {
    uint64_t bytes = holdings->items[holding].total[MEASURE_BYTES];
    return (AccumulationPoint){holding, bytes, bytes, 0};
}

// How many members the holding's containers have together.
uint64_t accumulation_members(const Holdings *holdings, uint32_t holding);
// The members of each container, or the links of each list, whichever are more.
double accumulation_fan_out(const Holdings *holdings, uint32_t holding);
