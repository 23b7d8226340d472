#include "analyzer/ownership/referrers.h"

#include "base/bits.h"

#include <string.h>

enum { SCANS_PER_INVERSE = 12 };

void referrers_destroy(Referrers *referrers) {
    inverse_destroy(&referrers->own_inverse);
    pages_free(referrers->is_asked);
    pages_free(referrers->is_wanted);
    pages_free(referrers->found.items);
    map_destroy(&referrers->firsts);
}

void referrers_want(Referrers *referrers, ObjectIndex object) {
    if (!referrers->inverse) referrers->inverse = inverse_kept(referrers->query->heap, COLUMN_TARGET);
    if (referrers->inverse) return;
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
    uint64_t first = map_get(&referrers->firsts, target);
    map_put(&referrers->firsts, target, referrers->found.count);
    LONG_ARRAY_PUSH(&referrers->found, (Referrer){edge, first == MAP_MISSING ? 0 : first});
}

static void scan(Referrers *referrers) {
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

bool referrers_scan(Referrers *referrers) {
    const Heap *heap = referrers->query->heap;
    if (referrers->inverse || referrers->wanted_count == 0) return true;
    if (referrers->most_scans && referrers->scans >= referrers->most_scans) return false;
    if (referrers->scans < SCANS_PER_INVERSE || heap->columns[COLUMN_TARGET].count > UINT32_MAX) {
        scan(referrers);
        return true;
    }
    referrers->own_inverse = inverse_build(referrers->query, COLUMN_TARGET, (uint64_t)heap->object_count + 1,
                                           inverse_read_objects, heap);
    referrers->inverse = &referrers->own_inverse;
    return true;
}

ReferrerWalk referrers_walk(const Referrers *referrers, ObjectIndex object) {
    if (referrers->inverse) return (ReferrerWalk){.rows = inverse_rows(referrers->inverse, object)};
    uint64_t first = map_get(&referrers->firsts, object);
    return (ReferrerWalk){.next = first == MAP_MISSING ? 0 : first};
}

bool referrers_next(const Referrers *referrers, ReferrerWalk *walk, uint64_t *edge) {
    if (walk->rows.count > 0) {
        walk->rows.count--;
        *edge = *walk->rows.items++;
        return true;
    }
    if (!walk->next) return false;
    *edge = referrers->found.items[walk->next].edge;
    walk->next = referrers->found.items[walk->next].next;
    return true;
}
