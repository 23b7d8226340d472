#include "analyzer/diagnose/timeline.h"

#include "analyzer/diagnose/shapes.h"
#include "analyzer/diagnose/thread_groups.h"
#include "analyzer/heap/threads.h"

#include <math.h>
#include <stdio.h>

enum {
    LEAST_SAMPLES = 12, // of a suspect, to say where it lies
    // The JVM's own objects are partly mapped from its archive, at the top of the heap, whatever their age.
    LEAST_PLATFORM_BYTES = 2 << 20,
    FEW_CHUNKS = 1024,
};
// So much of a suspect may stray. A young collection carries a few old objects along with the new ones.
static const double STRAY_SHARE = 0.07;
static const double LARGE_SHARE = 0.15;

static int compare_ages(const void *left_item, const void *right_item) {
    const TimelineSample *left = left_item, *right = right_item;
    return left->age != right->age ? COMPARE(left->age, right->age) : COMPARE(left->suspect, right->suspect);
}

// In a large dump that is sorted by address, a chunk's range tells well enough where its objects are.
static void read_samples(Query *query, const HoldingMap *map, const uint32_t *suspect_of,
                         Timeline *timeline) {
    const Heap *heap = query->heap;
    const Column *column = &heap->columns[COLUMN_ADDRESS];
    bool is_rough = heap->columns[COLUMN_BY_ADDRESS].count == 0 && column->chunk_count > FEW_CHUNKS;
    uint64_t addresses[CHUNK_VALUES], loaded = UINT64_MAX;
    for (const ByteSample *sample = map->samples; sample < map->samples + map->sample_count; sample++) {
        uint64_t chunk = sample->object / CHUNK_VALUES, place = sample->object % CHUNK_VALUES;
        uint32_t holding = holding_map_get(map, sample->object);
        if (holding == 0 || sample->object < heap->summary.first_dumped_object) continue;
        bool is_exact = !is_rough || chunk * CHUNK_VALUES < heap->summary.first_dumped_object;
        if (is_exact && chunk != loaded) column_read(column, loaded = chunk, addresses);
        uint64_t address = is_exact ? addresses[place] : column->entries[chunk].lowest + place;
        ARRAY_PUSH(&timeline->samples, (TimelineSample){address, sample->bytes, suspect_of[holding]});
    }
    ARRAY_SORT(&timeline->samples, compare_ages);
}

// Serial has its young generation below the old one, in the first third of the heap, and an empty survivor
// space between them. The threads that start with the JVM then lie above that gap.
static uint64_t find_origin(const Heap *heap, const Timeline *timeline, double heap_limit) {
    enum { EARLY_THREADS = 5, LEAST_GAP_PART = 60 };
    const TimelineSample *samples = timeline->samples.items;
    size_t count = timeline->samples.count, after_gap = 0;
    uint64_t lowest = samples[0].age, span = samples[count - 1].age - lowest, widest = span / LEAST_GAP_PART;
    double young_end = (double)lowest + 0.45 * fmax((double)span, heap_limit);
    for (size_t i = 1; i < count && (double)samples[i].age <= young_end; i++) {
        uint64_t distance = samples[i].age - samples[i - 1].age;
        if (distance <= samples[i - 1].bytes + widest) continue;
        widest = distance - samples[i - 1].bytes;
        after_gap = i;
    }
    const Threads *threads = threads_list(heap);
    size_t early = MIN(threads->count, EARLY_THREADS), above = 0;
    for (size_t i = 0; i < early; i++)
        above += threads->items[i].address > samples[after_gap].age - widest / 2;
    return after_gap > 0 && 2 * above > early ? samples[after_gap].age - widest / 2 : 0;
}

static int compare_numbers(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

// A server starts its workers when it has loaded what it needs. Young collections may carry a thread's object
// along for a while, which only makes it seem later than it was.
static uint64_t find_start_of_work(const Heap *heap, const Timeline *timeline) {
    const Threads *threads = threads_list(heap);
    ARRAY(uint64_t) ages = {0};
    for (uint32_t i = 0; i < threads->count; i++)
        if (thread_is_worker(heap, i)) ARRAY_PUSH(&ages, threads->items[i].address - timeline->origin);
    ARRAY_SORT(&ages, compare_numbers);
    uint64_t median = ages.count ? ages.items[ages.count / 2] : 0;
    free(ages.items);
    return median;
}

// ZGC moves objects to whichever page is free. Its heap starts at a power of two from 4 TB on, where no other
// collector's does.
static bool is_of_zgc(const Timeline *timeline) {
    const uint64_t least_base = UINT64_C(1) << 42;
    uint64_t base = timeline->samples.items[0].age / least_base;
    return base > 0 && (base & (base - 1)) == 0;
}

Timeline timeline_read(Query *query, const HoldingMap *map, const Findings *findings) {
    const Heap *heap = query->heap;
    Timeline timeline = {0};
    if (!map || !heap->summary.is_complete || heap->summary.is_android) return timeline;
    uint32_t *suspect_of = shapes_assign_holdings(heap, findings, AREA_HEAP);
    read_samples(query, map, suspect_of, &timeline);
    free(suspect_of);
    if (timeline.samples.count > 0 && is_of_zgc(&timeline)) timeline.samples.count = 0;
    if (timeline.samples.count == 0) return timeline;
    timeline.origin = find_origin(heap, &timeline, findings_seen(findings, SEEN_HEAP_LIMIT));
    for (size_t i = 0; timeline.origin && i < timeline.samples.count; i++)
        timeline.samples.items[i].age -= timeline.origin;
    if (timeline.origin) ARRAY_SORT(&timeline.samples, compare_ages);
    timeline.work_began = find_start_of_work(heap, &timeline);
    timeline.is_out_of_order = memory_new(findings->suspects.count, sizeof(bool));
    return timeline;
}

void timeline_destroy(Timeline *timeline) {
    free(timeline->samples.items);
    free(timeline->is_out_of_order);
}

typedef struct {
    double bytes, passed, after_workers; // of its samples
    size_t samples;
    double before, after, passing_after;
    double stretches[TIMELINE_STRETCHES];
} Span;

static bool is_on_the_clock(const Findings *findings, uint32_t index) {
    const Suspect *suspect = index == NO_SUSPECT ? NULL : &findings->suspects.items[index];
    // A group of threads shares its holding with all other threads of its class.
    if (suspect && suspect_seen(suspect, SEEN_THREAD_GROUP) > 0)
        return suspect->bytes >= LEAST_PLATFORM_BYTES;
    return suspect && (suspect->bytes >= LEAST_PLATFORM_BYTES ||
                       suspect_seen(suspect, SEEN_OWNER_ORIGIN) > ORIGIN_PLATFORM);
}

// A call's data, a full or evicting cache and a queue are all new whenever the dump is taken. That they lie
// above an owner does not show that it has stopped growing.
static bool is_always_new(const Suspect *suspect) {
    double goal = suspect_seen(suspect, suspect_goal(suspect));
    return suspect_is_in_a_call(suspect) || (goal > 0 && suspect_seen(suspect, SEEN_SIZE) >= 0.9 * goal) ||
           suspect_seen(suspect, SEEN_CHANGES) >= 3 || suspect_seen(suspect, SEEN_EVICTS) > 0 ||
           suspect_seen(suspect, SEEN_CAUSE_NEEDED) > 0 || suspect_strong_bytes(suspect) < suspect->bytes / 2;
}

// A large array may cover several stretches.
static void spread(double *stretches, double from, double to) {
    for (unsigned at = (unsigned)from; at < TIMELINE_STRETCHES && at < to; at++)
        stretches[at] += fmin(to, at + 1) - fmax(from, at);
}

// Returns the bytes that are on the clock.
static double measure_spans(const Timeline *timeline, const Findings *findings, Span *spans) {
    const TimelineSample *first = timeline->samples.items, *end = first + timeline->samples.count;
    double all = 0, clocked = 0, all_passed = 0, clocked_passed = 0, always_new_above = 0;
    for (const TimelineSample *sample = first; sample < end; sample++) {
        all += (double)sample->bytes;
        if (!is_on_the_clock(findings, sample->suspect)) continue;
        clocked += (double)sample->bytes;
        spans[sample->suspect].bytes += (double)sample->bytes;
        spans[sample->suspect].samples++;
        if (is_always_new(&findings->suspects.items[sample->suspect]))
            always_new_above += (double)sample->bytes;
    }
    for (const TimelineSample *sample = first; sample < end; sample++) {
        double bytes = (double)sample->bytes, from = all_passed / all * TIMELINE_STRETCHES;
        all_passed += bytes;
        if (!is_on_the_clock(findings, sample->suspect)) continue;
        Span *span = &spans[sample->suspect];
        spread(span->stretches, from, all_passed / all * TIMELINE_STRETCHES);
        // Only the others' bytes count as before and after it.
        double others_below = clocked_passed - span->passed;
        if (span->passed <= STRAY_SHARE * span->bytes) span->before = others_below / clocked;
        bool is_new = is_always_new(&findings->suspects.items[sample->suspect]);
        if (span->passed <= (1 - STRAY_SHARE) * span->bytes) {
            span->passing_after = (always_new_above - (is_new ? span->bytes - span->passed : 0)) / clocked;
            span->after = (clocked - span->bytes - others_below) / clocked - span->passing_after;
        }
        if (is_new) always_new_above -= bytes;
        span->passed += bytes;
        if (sample->age > timeline->work_began) span->after_workers += bytes;
        clocked_passed += bytes;
    }
    return clocked;
}

static const char *stretches_text(const Span *span, Arena *arena) {
    char text[TIMELINE_STRETCHES * 4 + 1], *end = text;
    for (unsigned i = 0; i < TIMELINE_STRETCHES; i++)
        end += sprintf(end, "%u ", (unsigned)lround(fmin(span->stretches[i], 1) * 100));
    return arena_text_of(arena, text, (size_t)(end - text) - 1);
}

void timeline_record(const Timeline *timeline, Findings *findings) {
    if (timeline->samples.count == 0) return;
    Span *spans = memory_new(findings->suspects.count, sizeof *spans);
    double clocked = measure_spans(timeline, findings, spans);
    // One that was loaded between two young collections is in any order. What counts is the one on top.
    bool is_lost = false;
    for (size_t i = 0; i < findings->suspects.count; i++)
        is_lost |= timeline->is_out_of_order[i] && spans[i].bytes >= LARGE_SHARE * clocked &&
                   spans[i].after + spans[i].passing_after < STRAY_SHARE;
    for (size_t i = 0; !is_lost && i < findings->suspects.count; i++) {
        Observations *seen = &findings->suspects.items[i].seen;
        if (spans[i].samples == 0) continue;
        observe(seen, SEEN_TIMELINE, 1, stretches_text(&spans[i], &findings->arena));
        // Large arrays are placed where there is room.
        if (spans[i].samples < LEAST_SAMPLES) continue;
        observe(seen, SEEN_FILLED_BEFORE, spans[i].before, NULL);
        observe(seen, SEEN_FILLED_AFTER, spans[i].after, NULL);
        observe(seen, SEEN_PASSING_AFTER, spans[i].passing_after, NULL);
        if (timeline->work_began)
            observe(seen, SEEN_AFTER_WORKERS, spans[i].after_workers / spans[i].bytes, NULL);
    }
    free(spans);
}

bool timeline_shares(const Suspect *suspect, double shares[TIMELINE_STRETCHES]) {
    const char *text = suspect_subject(suspect, SEEN_TIMELINE);
    for (unsigned i = 0; i < TIMELINE_STRETCHES; i++) {
        char *end;
        shares[i] = (double)MIN(strtoul(text, &end, 10), 100) / 100;
        text = end;
    }
    return suspect->seen.of[SEEN_TIMELINE].is_known;
}
