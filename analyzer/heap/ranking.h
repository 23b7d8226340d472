// Picks the objects that retain most from any number that are offered. Of equals, the lower address wins.
#pragma once

#include "analyzer/heap/heap.h"

typedef struct {
    uint64_t retained;
    HprofId address;
    ObjectIndex object;
} Ranked;

// `{.heap = heap, .most = most}` is an empty one, where `most` is at least 1.
typedef struct {
    const Heap *heap;
    uint64_t most;
    ARRAY(Ranked) candidates; // cut back to the best whenever there are twice as many as are wanted
    bool is_full;
    Ranked last; // of the best, once it is full
} Ranking;

// What an object of that chunk must retain to be worth offering.
static inline uint64_t ranking_bar(const Ranking *ranking, uint64_t chunk) {
    if (!ranking->is_full) return 0;
    bool loses_ties = ranking->heap->columns[COLUMN_ADDRESS].entries[chunk].lowest > ranking->last.address;
    return ranking->last.retained + loses_ties;
}

// Whether any object of that chunk does.
static inline bool ranking_wants_chunk(const Ranking *ranking, uint64_t chunk) {
    return ranking->heap->columns[COLUMN_RETAINED].entries[chunk].highest >= ranking_bar(ranking, chunk);
}

void ranking_offer(Ranking *ranking, ObjectIndex object, uint64_t retained);
// The best, the largest first; release the items with free(). This ends the ranking.
Objects ranking_finish(Ranking *ranking);
