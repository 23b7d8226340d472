#include "analyzer/graph/numbering.h"

#include "analyzer/store/column_writer.h"
#include "analyzer/store/packing.h"
#include "base/pages.h"
#include "base/wide.h"
#include "base/workers.h"

enum { LEAST_TOP_WORDS = 1 << 16, GROUP = 256, BATCHES_PER_TASK = 16 };

// A misaligned id rotates into a place far out of range.
static inline uint64_t place_of(const Numbering *numbering, HprofId id) {
    uint64_t distance = id - numbering->lowest;
    return distance >> numbering->step_bits | distance << (-numbering->step_bits & 63);
}

static inline bool is_set(RankWord word, uint64_t bit) {
    return word.bits >> bit % 64 & 1;
}

// How many bits of the word's level are set before this one.
static inline uint64_t rank_in(RankWord word, uint64_t bit) {
    return word.before + (uint64_t)__builtin_popcountll(word.bits & (((uint64_t)1 << bit % 64) - 1));
}

// Follows a place down through `levels` levels, to its word in the next level or, after the last, to its
// rank. An object must lie there.
static inline uint64_t descend(const Numbering *numbering, uint64_t place, unsigned levels) {
    unsigned shift = 6 * numbering->level_count - 6;
    uint64_t at = place >> shift >> 6;
    for (unsigned level = 0; level < levels; level++, shift -= 6)
        at = rank_in(numbering->levels[level][at], place >> shift);
    return at;
}

__attribute__((always_inline)) static inline bool find_group(const Numbering *numbering, const HprofId *ids,
                                                             ObjectIndex *objects, size_t count,
                                                             unsigned upper_levels) {
    const RankWord *words = numbering->levels[upper_levels];
    const HprofId *missing[GROUP];
    uint64_t places[GROUP], found[GROUP];
    size_t missing_count = 0;
    // What is not found gets the last word, which is empty, so that the loops need not branch.
    for (size_t i = 0; i < count; i++) {
        places[i] = place_of(numbering, ids[i]);
        found[i] = MIN(places[i] >> 6 * upper_levels >> 6, numbering->empty_words[0]);
    }
    for (unsigned level = 0; level < upper_levels; level++) {
        for (size_t i = 0; i < count; i++) {
            RankWord word = numbering->levels[level][found[i]];
            uint64_t bit = places[i] >> 6 * (upper_levels - level),
                     if_absent = (uint64_t)is_set(word, bit) - 1;
            found[i] = MIN(rank_in(word, bit) | if_absent, numbering->empty_words[level + 1]);
            __builtin_prefetch(&numbering->levels[level + 1][found[i]]);
        }
    }
    for (size_t i = 0; upper_levels == 0 && i < count; i++) __builtin_prefetch(&words[found[i]]);
    for (size_t i = 0; i < count; i++) {
        RankWord word = words[found[i]];
        objects[i] = (ObjectIndex)rank_in(word, places[i]);
        missing[missing_count] = ids + i;
        missing_count += !is_set(word, places[i]);
    }
    if (numbering->by_rank)
        for (size_t i = 0; i < count; i++) objects[i] = numbering->by_rank[objects[i]];
    else
        for (size_t i = 0; i < count; i++) objects[i] += numbering->first_object;
    bool has_all = true;
    for (size_t i = 0; i < missing_count; i++)
        has_all &=
            (objects[missing[i] - ids] = (ObjectIndex)map_get(numbering->others, *missing[i])) != NO_OBJECT;
    return has_all;
}

WIDE bool numbering_find_all(const Numbering *numbering, const HprofId *ids, ObjectIndex *objects,
                             size_t count) {
    const Numbering copy = *numbering;
    bool has_all = true;
    for (size_t done = 0; done < count; done += GROUP) {
        size_t part = MIN(count - done, GROUP);
        // The usual depths get loops of their own.
        if (copy.level_count == 1)
            has_all &= find_group(&copy, ids + done, objects + done, part, 0);
        else if (copy.level_count == 2)
            has_all &= find_group(&copy, ids + done, objects + done, part, 1);
        else
            has_all &= find_group(&copy, ids + done, objects + done, part, copy.level_count - 1);
    }
    return has_all;
}

ObjectIndex numbering_find(const Numbering *numbering, HprofId id) {
    ObjectIndex object;
    find_group(numbering, &id, &object, 1, numbering->level_count - 1);
    return object;
}

typedef struct Filling Filling;
struct Filling {
    Numbering *numbering;
    const Survey *survey;
    unsigned level;
    void (*fill)(const Filling *filling, Batch batch);
};

// Neighbouring batches share words, so a thread takes many in a row.
static void fill_part(void *context, size_t part, unsigned worker) {
    (void)worker;
    const Filling *filling = context;
    size_t count = filling->survey->batches.count;
    for (size_t i = part * BATCHES_PER_TASK; i < MIN((part + 1) * BATCHES_PER_TASK, count); i++)
        filling->fill(filling, filling->survey->batches.items[i]);
}

static void fill_all(Filling *filling, unsigned threads) {
    workers_run(threads, (filling->survey->batches.count + BATCHES_PER_TASK - 1) / BATCHES_PER_TASK,
                fill_part, filling);
}

static inline uint64_t lowest_place(const Numbering *numbering, const Batch *batch, IdRun run) {
    return place_of(numbering, run.base + ((uint64_t)__builtin_ctzll(run.bits) << batch->step_bits));
}

// A run is one word of the last level, unless its batch has longer steps than the whole dump.
WIDE static void set_bits(const Filling *filling, Batch batch) {
    const Numbering numbering = *filling->numbering;
    RankWord *words = numbering.levels[filling->level];
    unsigned shift = 6 * (numbering.level_count - 1 - filling->level);
    bool takes_whole_runs = batch.step_bits == numbering.step_bits;
    struct {
        uint64_t word, bits;
    } pieces[BATCH_OBJECTS];
    size_t count = 0;
    for (const IdRun *next = batch.runs; next < batch.runs + batch.run_count; next++) {
        for (IdRun run = *next; run.bits; run.bits = takes_whole_runs ? 0 : run.bits & (run.bits - 1)) {
            uint64_t place = lowest_place(&numbering, &batch, run);
            __builtin_prefetch(&words[pieces[count].word = descend(&numbering, place, filling->level)]);
            pieces[count++].bits =
                takes_whole_runs && shift == 0 ? run.bits : (uint64_t)1 << (place >> shift & 63);
        }
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t *word = &words[pieces[i].word].bits;
        if (pieces[i].bits & ~__atomic_load_n(word, __ATOMIC_RELAXED))
            __atomic_fetch_or(word, pieces[i].bits, __ATOMIC_RELAXED);
    }
}

WIDE static void number_ranks(const Filling *filling, Batch batch) {
    const Numbering numbering = *filling->numbering;
    ObjectIndex object = numbering.first_object + (ObjectIndex)batch.first;
    for (const IdRun *next = batch.runs; next < batch.runs + batch.run_count; next++)
        for (IdRun run = *next; run.bits; run.bits &= run.bits - 1)
            numbering
                .by_rank[descend(&numbering, lowest_place(&numbering, &batch, run), numbering.level_count)] =
                object++;
}

Numbering numbering_create(const Survey *survey, const Map *others, ObjectIndex first_object,
                           unsigned threads) {
    Numbering numbering = {
        .lowest = survey->lowest_id, .level_count = 1, .first_object = first_object, .others = others};
    if (survey->object_count == 0) {
        numbering.levels[0] = pages_new(1, sizeof(RankWord));
        return numbering;
    }
    numbering.step_bits = survey_step_bits(survey);
    numbering.lowest &= UINT64_MAX << (numbering.step_bits + 6);
    uint64_t last_place = place_of(&numbering, survey->highest_id);
    while (descend(&numbering, last_place, 0) >= MAX(survey->object_count / 4, LEAST_TOP_WORDS))
        numbering.level_count++;

    Filling filling = {&numbering, survey, 0, set_bits};
    uint64_t count = descend(&numbering, last_place, 0) + 1;
    for (; filling.level < numbering.level_count; filling.level++) {
        RankWord *words = numbering.levels[filling.level] = pages_new(count + 1, sizeof(RankWord));
        numbering.empty_words[filling.level] = count;
        fill_all(&filling, threads);
        uint64_t before = 0;
        for (uint64_t i = 0; i < count; i++) {
            words[i].before = before;
            before += (uint64_t)__builtin_popcountll(words[i].bits);
        }
        count = before;
    }
    numbering.rank_count = count;
    if (!survey->is_sorted) {
        numbering.by_rank = pages_new(count + 1, sizeof(ObjectIndex));
        filling.fill = number_ranks;
        // Of several objects with one id the last must win, whatever the thread count.
        fill_all(&filling, count == survey->object_count ? threads : 1);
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
