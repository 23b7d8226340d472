#include "analyzer/graph/numbering.h"

#include "analyzer/store/column_writer.h"
#include "analyzer/store/packing.h"
#include "base/pages.h"
#include "base/workers.h"

enum { LEAST_TOP_WORDS = 1 << 16, LOOKAHEAD = 16 };

typedef struct {
    Numbering *numbering;
    const Survey *survey;
    unsigned level;
} Filling;

static void set_bits(void *context, size_t task, unsigned worker) {
    (void)worker;
    const Filling *filling = context;
    const Numbering numbering = *filling->numbering;
    const Batch *batch = &filling->survey->batches.items[task];
    RankWord *words = numbering.levels[filling->level];
    unsigned shift = 6 * (numbering.level_count - 1 - filling->level);
    uint64_t at = 0, bits = 0;
    for (uint32_t i = 0; i < batch->count; i++) {
        if (!filling->survey->is_sorted && i + LOOKAHEAD < batch->count)
            numbering_prefetch(&numbering, batch->ids[i + LOOKAHEAD]);
        uint64_t place = numbering_place(&numbering, batch->ids[i]);
        uint64_t word = numbering_descend(&numbering, place, filling->level);
        // Neighbours share a word, so most bits are gathered here and not by an atomic operation.
        if (word != at && bits) {
            __atomic_fetch_or(&words[at].bits, bits, __ATOMIC_RELAXED);
            bits = 0;
        }
        at = word;
        bits |= (uint64_t)1 << (place >> shift & 63);
    }
    if (bits) __atomic_fetch_or(&words[at].bits, bits, __ATOMIC_RELAXED);
}

static void number_ranks(void *context, size_t task, unsigned worker) {
    (void)worker;
    const Filling *filling = context;
    const Numbering numbering = *filling->numbering;
    const Batch *batch = &filling->survey->batches.items[task];
    for (uint32_t i = 0; i < batch->count; i++) {
        uint64_t place = numbering_place(&numbering, batch->ids[i]);
        numbering.by_rank[numbering_descend(&numbering, place, numbering.level_count)] =
            numbering.first_object + (ObjectIndex)(batch->first + i);
    }
}

Numbering numbering_create(const Survey *survey, const Map *others, ObjectIndex first_object,
                           unsigned threads) {
    Numbering numbering = {
        .lowest = survey->lowest_id, .level_count = 1, .first_object = first_object, .others = others};
    if (survey->object_count == 0) return numbering;
    numbering.step_bits = survey->varying_bits ? (unsigned)__builtin_ctzll(survey->varying_bits) : 0;
    uint64_t last_place = numbering_place(&numbering, survey->highest_id);
    numbering.place_count = last_place + (last_place < UINT64_MAX);
    while (numbering_descend(&numbering, last_place, 0) >= MAX(survey->object_count / 4, LEAST_TOP_WORDS))
        numbering.level_count++;

    Filling filling = {&numbering, survey, 0};
    uint64_t count = numbering_descend(&numbering, last_place, 0) + 1;
    for (; filling.level < numbering.level_count; filling.level++) {
        RankWord *words = numbering.levels[filling.level] = pages_new(count, sizeof(RankWord));
        workers_run(threads, survey->batches.count, set_bits, &filling);
        uint64_t before = 0;
        for (uint64_t i = 0; i < count; i++) {
            words[i].before = before;
            before += (uint64_t)__builtin_popcountll(words[i].bits);
        }
        count = before;
    }
    numbering.rank_count = count;
    if (!survey->is_sorted) {
        numbering.by_rank = pages_new(count, sizeof(ObjectIndex));
        // Of several objects with one id the last must win, whatever the thread count.
        workers_run(count == survey->object_count ? threads : 1, survey->batches.count, number_ranks,
                    &filling);
    }
    return numbering;
}

void numbering_save(const Numbering *numbering, uint64_t object_count, Store *store) {
    ColumnWriter *writer = column_writer_create(store, COLUMN_BY_ADDRESS);
    uint64_t values[CHUNK_VALUES];
    for (uint64_t rank = 0; numbering->by_rank && rank < numbering->rank_count; rank += CHUNK_VALUES) {
        size_t count = MIN(CHUNK_VALUES, numbering->rank_count - rank);
        for (size_t i = 0; i < count; i++)
            values[i] = numbering->by_rank[rank + i] + object_count - (rank + i);
        column_writer_append(writer, values, sizeof *values, count);
    }
    column_writer_finish(writer);
}

void numbering_destroy(Numbering *numbering) {
    for (unsigned level = 0; level < MOST_RANK_LEVELS; level++) PAGES_DROP(numbering->levels[level]);
    PAGES_DROP(numbering->by_rank);
}
