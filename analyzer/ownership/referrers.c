#include "analyzer/ownership/referrers.h"

#include "base/bits.h"
#include "base/wide.h"
#include "base/workers.h"

#include <string.h>

enum {
    SCANS_PER_INVERSE = 12,
    MANY_WANTED_PART = 32,
    TASKS_PER_THREAD = 8,
    CHUNKS_PER_TASK = 16,
    SKIPPED_AT_ONCE = 32,
    TASK_EDGES = CHUNKS_PER_TASK * CHUNK_VALUES
};

typedef struct {
    uint32_t place; // among the edges of its task
    ObjectIndex target;
} Match;

typedef ARRAY(Match) Matches;

typedef struct {
    const Referrers *referrers;
    size_t first_task;
    Matches *matches; // by task, from the first
} Scan;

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
    for (unsigned i = 0; i < FILTERED_DIGITS; i++)
        referrers->digits[i] |= UINT64_C(1) << (object >> 6 * i) % 64;
    bool is_first = referrers->wanted_count++ == 0;
    referrers->lowest = is_first ? object : MIN(referrers->lowest, object);
    referrers->highest = is_first ? object : MAX(referrers->highest, object);
}

static void keep(Referrers *referrers, uint64_t edge, ObjectIndex target) {
    uint64_t first = map_get(&referrers->firsts, target);
    map_put(&referrers->firsts, target, referrers->found.count);
    LONG_ARRAY_PUSH(&referrers->found, (Referrer){edge, first == MAP_MISSING ? 0 : first});
}

// Passes the targets whose digits show that they are not wanted. Unlike a look at `is_wanted`, that becomes
// vector code.
WIDE static size_t skip_unwanted(const uint64_t *digits, const uint64_t *targets, size_t at, size_t count) {
    for (; count - at >= SKIPPED_AT_ONCE; at += SKIPPED_AT_ONCE) {
        uint64_t any = 0;
        for (size_t i = 0; i < SKIPPED_AT_ONCE; i++) {
            uint64_t target = targets[at + i];
            any |= digits[0] >> (target & 63) & digits[1] >> (target >> 6 & 63) &
                   digits[2] >> (target >> 12 & 63);
        }
        if (any & 1) break;
    }
    return at;
}

static void scan_chunks(void *context, size_t task, unsigned worker) {
    (void)worker;
    const Scan *scan = context;
    Query *query = scan->referrers->query;
    const Column *column = &query->heap->columns[COLUMN_TARGET];
    const uint64_t *is_wanted = scan->referrers->is_wanted;
    uint64_t targets[CHUNK_VALUES], first = (scan->first_task + task) * CHUNKS_PER_TASK;
    for (uint64_t chunk = first; chunk < first + CHUNKS_PER_TASK && !query_is_cancelled(query); chunk++) {
        query_advance(query, 1);
        if (!column_may_hold(column, chunk, scan->referrers->lowest, scan->referrers->highest)) continue;
        uint64_t none = query->heap->object_count;
        size_t count = column_read(column, chunk, targets);
        for (size_t i = 0; (i = skip_unwanted(scan->referrers->digits, targets, i, count)) < count;)
            for (size_t end = MIN(i + SKIPPED_AT_ONCE, count); i < end; i++)
                if (targets[i] < none && bits_has(is_wanted, targets[i]))
                    ARRAY_PUSH(&scan->matches[task], (Match){(uint32_t)((chunk - first) * CHUNK_VALUES + i),
                                                             (ObjectIndex)targets[i]});
    }
}

// It goes backwards, so that each object's list is in the order of the file, and in rounds, so that few
// matches wait to be kept.
static void scan(Referrers *referrers) {
    const Heap *heap = referrers->query->heap;
    size_t tasks = heap->columns[COLUMN_TARGET].chunk_count / CHUNKS_PER_TASK + 1,
           at_once = (size_t)heap->threads * TASKS_PER_THREAD;
    query_begin_step(referrers->query, "Finding holders", tasks * CHUNKS_PER_TASK);
    Scan round = {referrers, tasks, memory_new(at_once, sizeof(Matches))};
    while (round.first_task > 0) {
        size_t count = MIN(round.first_task, at_once);
        round.first_task -= count;
        workers_run(heap->threads, count, scan_chunks, &round);
        for (size_t task = count; task-- > 0;)
            for (Matches *matches = &round.matches[task]; matches->count > 0;) {
                Match match = matches->items[--matches->count];
                keep(referrers, (round.first_task + task) * TASK_EDGES + match.place, match.target);
            }
    }
    for (size_t i = 0; i < at_once; i++) free(round.matches[i].items);
    free(round.matches);
    uint64_t lowest = referrers->lowest, highest = referrers->highest;
    memset(referrers->is_wanted + lowest / 64, 0, (highest / 64 - lowest / 64 + 1) * sizeof(uint64_t));
    memset(referrers->digits, 0, sizeof referrers->digits);
    referrers->wanted_count = 0;
    referrers->scans++;
}

bool referrers_scan(Referrers *referrers) {
    const Heap *heap = referrers->query->heap;
    if (referrers->inverse || referrers->wanted_count == 0) return true;
    if (referrers->most_scans && referrers->scans >= referrers->most_scans) return false;
    // A list for each of very many objects is slower to make and to read than the inverse.
    bool wants_many =
        !referrers->most_scans && referrers->wanted_count > heap->object_count / MANY_WANTED_PART;
    if ((referrers->scans < SCANS_PER_INVERSE && !wants_many) ||
        heap->columns[COLUMN_TARGET].count > UINT32_MAX) {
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
