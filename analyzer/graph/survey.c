#include "analyzer/graph/survey.h"

#include "analyzer/store/schema.h"
#include "base/pages.h"
#include "base/progress.h"
#include "base/wide.h"
#include "base/workers.h"
#include "hprof/items.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

enum { RECENT_BITS = 10, SMALLEST_OBJECT_RECORD = 14, USUAL_STEP_BITS = 3 };
static const uint64_t USED_AS_ARRAY = (uint64_t)1 << 32;

typedef struct {
    HprofId id;
    uint32_t length;
} ArrayMark;

// What one segment holds. Merging them in the file's order gives the same survey at every thread count.
typedef struct {
    Survey found;
    // Its roots are a range of its worker's, since a small array for each segment could not be spilled.
    unsigned worker;
    size_t first_root, end_root;
    ArrayMark first_array, last_array;
    Error *failure;
    HprofDamage damage;
} Segment;

typedef struct {
    HprofWindow window;
    Map uses; // class id -> the bytes of its fields, or USED_AS_ARRAY
    LONG_ARRAY(HprofRoot) roots;
    HprofId recent_classes[1 << RECENT_BITS];
    Condenser condenser;
    HprofId ids[BATCH_OBJECTS];
    IdRun runs[BATCH_OBJECTS + 1];
} Scanner;

typedef struct {
    const HprofOutline *outline;
    Survey *survey;
    Segment *segments;
    Scanner *scanners;
    atomic_uint_fast64_t runs_taken;
} Pass;

static bool arrays_overlap(ArrayMark before, ArrayMark after) {
    return before.id && before.id < after.id && after.id - before.id < 16 + 8 * (uint64_t)before.length;
}

WIDE static void measure_ids(Survey *found, const HprofId *ids, size_t count) {
    HprofId lowest = ids[0], highest = ids[0], varying = 0, descents = 0;
    for (size_t i = 1; i < count; i++) {
        lowest = MIN(lowest, ids[i]);
        highest = MAX(highest, ids[i]);
        varying |= ids[i] ^ ids[0];
        descents += ids[i] <= ids[i - 1];
    }
    *found = (Survey){.object_count = count,
                      .lowest_id = lowest,
                      .highest_id = highest,
                      .varying_bits = varying,
                      .is_sorted = descents == 0};
}

static void merge_ids(Survey *into, const Survey *later) {
    if (later->object_count == 0) return;
    bool is_first = into->object_count == 0;
    into->is_sorted =
        later->is_sorted && (is_first || (into->is_sorted && into->highest_id < later->lowest_id));
    into->varying_bits |= later->varying_bits | (is_first ? 0 : into->lowest_id ^ later->lowest_id);
    into->lowest_id = is_first ? later->lowest_id : MIN(into->lowest_id, later->lowest_id);
    into->highest_id = MAX(into->highest_id, later->highest_id);
    into->object_count += later->object_count;
}

unsigned survey_step_bits(const Survey *survey) {
    return (unsigned)__builtin_ctzll(survey->varying_bits | survey->lowest_id | 1 << USUAL_STEP_BITS);
}

// Fills the runs from the second on. It has no branch to mispredict.
WIDE static uint32_t gather_runs(const HprofId *ids, uint32_t count, unsigned step_bits,
                                 IdRun *restrict runs) {
    HprofId last = UINT64_MAX, mask = UINT64_MAX << (step_bits + 6);
    uint64_t bits = 0, run_count = 0;
    for (uint32_t i = 0; i < count; last = ids[i++]) {
        uint64_t is_new = (((ids[i] ^ last) & mask) != 0) | (ids[i] <= last);
        run_count += is_new;
        bits = (bits & (is_new - 1)) | (uint64_t)1 << (ids[i] >> step_bits & 63);
        runs[run_count] = (IdRun){ids[i] & mask, bits};
    }
    return (uint32_t)run_count;
}

static void add_batch(Pass *pass, Scanner *scanner, Survey *found, HprofSpan span, uint32_t count) {
    progress_advance(span.end - span.start);
    if (count == 0) return;
    Survey measured;
    measure_ids(&measured, scanner->ids, count);
    merge_ids(found, &measured);
    Batch batch = {.span = span,
                   .condensed =
                       condenser_finish(&scanner->condenser, &scanner->window, span, pass->survey->condensed),
                   .count = count,
                   .step_bits = survey_step_bits(&measured)};
    batch.run_count = gather_runs(scanner->ids, count, batch.step_bits, scanner->runs);
    batch.runs = memcpy(pass->survey->runs + atomic_fetch_add(&pass->runs_taken, batch.run_count),
                        scanner->runs + 1, batch.run_count * sizeof(IdRun));
    ARRAY_PUSH(&found->batches, batch);
}

static void add_long_array(Pass *pass, Scanner *scanner, Survey *found, HprofSpan span, HprofId id,
                           uint32_t length) {
    scanner->ids[0] = id;
    add_batch(pass, scanner, found, span, 1);
    for (uint64_t element = BATCH_REFERENCES; element < length; element += BATCH_REFERENCES)
        ARRAY_PUSH(&found->batches, (Batch){.span = span, .first_element = (uint32_t)element});
}

static void add_class_or_root(Scanner *scanner, Survey *found, Arena *arena, HprofCursor cursor,
                              HprofItem item) {
    if (item.tag == HPROF_CLASS)
        ARRAY_PUSH(&found->classes, (DumpedClass){hprof_item_class(&cursor, &item, arena), item.offset});
    else if (HPROF_ITEM_SHAPES[item.tag].root_name)
        LONG_ARRAY_PUSH(&scanner->roots, hprof_item_root(&cursor, &item));
}

static inline void note_use(Scanner *scanner, HprofId class_id, uint64_t use) {
    HprofId *recent = &scanner->recent_classes[class_id * 0x9E3779B97F4A7C15U >> (64 - RECENT_BITS)];
    if (*recent == class_id && class_id != 0) return;
    *recent = class_id;
    map_put_first(&scanner->uses, class_id, use);
}

static void note_array(Segment *segment, ArrayMark array) {
    segment->found.arrays_are_narrow |= arrays_overlap(segment->last_array, array);
    if (!segment->first_array.id) segment->first_array = array;
    segment->last_array = array;
}

__attribute__((always_inline)) static inline HprofCursor scan_items(Pass *pass, size_t number,
                                                                    unsigned worker, unsigned id_bytes) {
    Scanner *scanner = &pass->scanners[worker];
    Segment *segment = &pass->segments[number];
    Survey *found = &segment->found;
    HprofSpan span = pass->outline->segments.items[number];
    HprofCursor cursor = {.window = &scanner->window, .offset = span.start, .end = span.end};
    uint64_t start = span.start, references = 0;
    uint32_t count = 0;
    unsigned element_types = 0;
    for (HprofItem item; hprof_next(&cursor, id_bytes, &item);) {
        if (item.tag == HPROF_INSTANCE) {
            note_use(scanner, item.class_id, item.length);
            references += item.length / id_bytes;
        } else if (item.tag == HPROF_OBJECT_ARRAY) {
            note_use(scanner, item.class_id, USED_AS_ARRAY);
            note_array(segment, (ArrayMark){item.id, item.length});
            references += item.length;
            if (item.length > BATCH_REFERENCES) {
                add_batch(pass, scanner, found, (HprofSpan){start, item.offset}, count);
                add_long_array(pass, scanner, found, (HprofSpan){item.offset, cursor.offset}, item.id,
                               item.length);
                found->most_references += references;
                start = cursor.offset, count = 0, references = 0;
                continue;
            }
        } else if (hprof_is_object(item.tag)) {
            element_types |= 1U << item.type;
            if (cursor.offset - item.contents >= LEAST_EMPTIED_BYTES || item.tag == HPROF_EMPTIED_ARRAY)
                condenser_empty(&scanner->condenser, cursor, start, item);
        } else {
            add_class_or_root(scanner, found, &pass->survey->arenas.items[worker], cursor, item);
            if (count == 0) start = cursor.offset;
            continue;
        }
        scanner->ids[count++] = item.id;
        if (count == BATCH_OBJECTS || references >= BATCH_REFERENCES) {
            add_batch(pass, scanner, found, (HprofSpan){start, cursor.offset}, count);
            found->most_references += references;
            start = cursor.offset, count = 0, references = 0;
        }
    }
    add_batch(pass, scanner, found, (HprofSpan){start, cursor.offset}, count);
    found->most_references += references;
    found->element_types = element_types;
    return cursor;
}

static void scan_segment(void *context, size_t number, unsigned worker) {
    Pass *pass = context;
    const HprofOutline *outline = pass->outline;
    const HprofFile *file = outline->window.file;
    Segment *segment = &pass->segments[number];
    segment->worker = worker;
    segment->first_root = pass->scanners[worker].roots.count;
    HprofCursor cursor =
        file->id_bytes == 8 ? scan_items(pass, number, worker, 8) : scan_items(pass, number, worker, 4);
    segment->end_root = pass->scanners[worker].roots.count;
    bool is_cut_with_file = cursor.stop == HPROF_CUT && outline->is_truncated && cursor.end == file->size &&
                            cursor.window->failure.kind == ERROR_NONE;
    if (cursor.stop == HPROF_AT_END || is_cut_with_file) return;
    segment->failure = memory_new(1, sizeof(Error));
    hprof_cursor_error(&cursor, segment->failure);
    if (cursor.window->failure.kind == ERROR_NONE)
        segment->damage = (HprofDamage){HPROF_BAD_ITEM, cursor.offset};
}

static void merge_segment(Survey *survey, const Survey *found) {
    uint64_t first = survey->object_count;
    for (size_t i = 0; i < found->batches.count; i++) {
        found->batches.items[i].first = first;
        first += found->batches.items[i].count;
        ARRAY_PUSH(&survey->batches, found->batches.items[i]);
    }
    for (size_t i = 0; i < found->classes.count; i++) ARRAY_PUSH(&survey->classes, found->classes.items[i]);
    merge_ids(survey, found);
    survey->element_types |= found->element_types;
    survey->most_references += found->most_references;
    survey->arrays_are_narrow |= found->arrays_are_narrow;
}

static int compare_uses(const void *left, const void *right) {
    return COMPARE(((const ClassUse *)left)->id, ((const ClassUse *)right)->id);
}

static void merge_uses(Survey *survey, const Scanner *scanners, unsigned threads) {
    Map merged = {0};
    for (const Scanner *scanner = scanners; scanner < scanners + threads; scanner++) {
        for (size_t i = 0; i < scanner->uses.capacity; i++) {
            MapEntry entry = scanner->uses.entries[i];
            if (!entry.value_plus_one || map_has(&merged, entry.key)) continue;
            uint64_t use = entry.value_plus_one - 1;
            map_put(&merged, entry.key, use);
            ARRAY_PUSH(&survey->uses, (ClassUse){entry.key, use == USED_AS_ARRAY, (uint32_t)use});
        }
    }
    ARRAY_SORT(&survey->uses, compare_uses);
    map_destroy(&merged);
}

bool survey_run(Survey *survey, const HprofOutline *outline, unsigned threads, Error *error) {
    const HprofFile *file = outline->window.file;
    size_t segment_count = outline->segments.count;
    *survey = (Survey){.runs = pages_new_in_order(file->size / SMALLEST_OBJECT_RECORD, sizeof(IdRun)),
                       .condensed = condensed_create(file),
                       .is_sorted = true};
    Pass pass = {.outline = outline,
                 .survey = survey,
                 .segments = memory_new(segment_count, sizeof(Segment)),
                 .scanners = memory_new(threads, sizeof(Scanner))};
    for (unsigned i = 0; i < threads; i++) {
        pass.scanners[i].window = hprof_window_for_pass(file);
        ARRAY_PUSH(&survey->arenas, (Arena){0});
    }
    progress_begin("Reading the dump", file->size);
    workers_run(threads, segment_count, scan_segment, &pass);

    bool ok = true;
    ArrayMark last_array = {0};
    for (Segment *segment = pass.segments; segment < pass.segments + segment_count; segment++) {
        if (ok && segment->failure) {
            *error = *segment->failure;
            survey->damage = segment->damage;
        }
        ok = ok && !segment->failure;
        merge_segment(survey, &segment->found);
        for (size_t i = segment->first_root; i < segment->end_root; i++)
            LONG_ARRAY_PUSH(&survey->roots, pass.scanners[segment->worker].roots.items[i]);
        survey->arrays_are_narrow |= arrays_overlap(last_array, segment->first_array);
        if (segment->last_array.id) last_array = segment->last_array;
        survey_destroy(&segment->found);
        free(segment->failure);
    }
    merge_uses(survey, pass.scanners, threads);
    for (unsigned i = 0; i < threads; i++) {
        hprof_window_destroy(&pass.scanners[i].window);
        free(pass.scanners[i].condenser.bytes);
        map_destroy(&pass.scanners[i].uses);
        pages_free(pass.scanners[i].roots.items);
    }
    free(pass.scanners);
    free(pass.segments);
    if (ok && survey->object_count + survey->classes.count + survey->uses.count + survey->roots.count >
                  MOST_OBJECTS)
        return error_input(error, "%s holds %" PRIu64 " objects, and the limit is %u", file->name,
                           survey->object_count, MOST_OBJECTS);
    return ok;
}

void survey_drop_ids(Survey *survey) {
    PAGES_DROP(survey->runs);
}

void survey_destroy(Survey *survey) {
    survey_drop_ids(survey);
    condensed_destroy(survey->condensed);
    for (size_t i = 0; i < survey->arenas.count; i++) arena_destroy(&survey->arenas.items[i]);
    free(survey->arenas.items);
    free(survey->batches.items);
    free(survey->classes.items);
    pages_free(survey->roots.items);
    free(survey->uses.items);
    *survey = (Survey){0};
}
