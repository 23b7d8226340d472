#include "analyzer/ownership/referrers.h"

#include "base/bits.h"

#include <string.h>

void referrers_destroy(Referrers *referrers) {
    pages_free(referrers->is_asked);
    pages_free(referrers->is_wanted);
    pages_free(referrers->found.items);
    map_destroy(&referrers->firsts);
}

void referrers_want(Referrers *referrers, ObjectIndex object) {
    if (!referrers->is_asked) {
        size_t words = bits_words(referrers->query->heap->object_count);
        referrers->is_asked = pages_new(words, sizeof(uint64_t));
        referrers->is_wanted = pages_new(words, sizeof(uint64_t));
        LONG_ARRAY_PUSH(&referrers->found, (Referrer){0});
    }
    if (bits_has(referrers->is_asked, object)) return;
    bits_add(referrers->is_asked, object);
    bits_add(referrers->is_wanted, object);
    bool is_first = referrers->wanted_count++ == 0;
    referrers->lowest = is_first ? object : MIN(referrers->lowest, object);
    referrers->highest = is_first ? object : MAX(referrers->highest, object);
}

static void keep(Referrers *referrers, uint64_t edge, ObjectIndex target) {
    if (slot_is_referent(heap_slot(referrers->query->heap, edge))) return;
    uint64_t first = map_get(&referrers->firsts, target);
    map_put(&referrers->firsts, target, referrers->found.count);
    LONG_ARRAY_PUSH(&referrers->found, (Referrer){edge, first == MAP_MISSING ? 0 : first});
}

void referrers_scan(Referrers *referrers) {
    if (referrers->wanted_count == 0) return;
    Query *query = referrers->query;
    const Column *column = &query->heap->columns[COLUMN_TARGET];
    uint64_t targets[CHUNK_VALUES], lowest = referrers->lowest, highest = referrers->highest;
    const uint64_t *is_wanted = referrers->is_wanted;
    query_begin_step(query, "Finding holders", column->chunk_count);
    // Backwards, so that each object's list is in the order of the file.
    for (uint64_t chunk = column->chunk_count; chunk-- > 0 && query_advance(query, 1);) {
        if (!column_may_hold(column, chunk, lowest, highest)) continue;
        for (size_t i = column_read(column, chunk, targets); i-- > 0;)
            if (targets[i] - lowest <= highest - lowest && bits_has(is_wanted, targets[i]))
                keep(referrers, chunk * CHUNK_VALUES + i, (ObjectIndex)targets[i]);
    }
    memset(referrers->is_wanted + lowest / 64, 0, (highest / 64 - lowest / 64 + 1) * sizeof *is_wanted);
    referrers->wanted_count = 0;
    referrers->scans++;
}

const Referrer *referrers_first(const Referrers *referrers, ObjectIndex object) {
    uint64_t first = map_get(&referrers->firsts, object);
    return first == MAP_MISSING ? NULL : &referrers->found.items[first];
}

const Referrer *referrers_next(const Referrers *referrers, const Referrer *referrer) {
    return referrer->next ? &referrers->found.items[referrer->next] : NULL;
}
