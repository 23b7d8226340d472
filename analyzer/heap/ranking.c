#include "analyzer/heap/ranking.h"

static int compare_ranked(const void *left_item, const void *right_item) {
    const Ranked *left = left_item, *right = right_item;
    return left->retained != right->retained ? COMPARE(right->retained, left->retained)
                                             : COMPARE(left->address, right->address);
}

static void cut_back(Ranking *ranking) {
    ARRAY_SORT(&ranking->candidates, compare_ranked);
    if (ranking->candidates.count < ranking->most) return;
    ranking->candidates.count = ranking->most;
    ranking->last = ranking->candidates.items[ranking->most - 1];
    ranking->is_full = true;
}

void ranking_offer(Ranking *ranking, ObjectIndex object, uint64_t retained) {
    if (retained < ranking_bar(ranking, object / CHUNK_VALUES)) return;
    Ranked candidate = {retained, heap_get(ranking->heap, COLUMN_ADDRESS, object), object};
    if (ranking->is_full && compare_ranked(&candidate, &ranking->last) > 0) return;
    ARRAY_PUSH(&ranking->candidates, candidate);
    if (ranking->candidates.count / 2 >= ranking->most) cut_back(ranking);
}

Objects ranking_finish(Ranking *ranking) {
    Objects best = {0};
    cut_back(ranking);
    for (size_t i = 0; i < ranking->candidates.count; i++)
        ARRAY_PUSH(&best, ranking->candidates.items[i].object);
    free(ranking->candidates.items);
    return best;
}
