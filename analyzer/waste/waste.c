// The passes over the heap: one that reads the dump, and two over the index that settle the duplicates.
#include "analyzer/waste/waste.h"
#include "analyzer/diagnose/native_memory.h"
#include "analyzer/waste/scan.h"
#include "base/pages.h"
#include "base/workers.h"

#include <string.h>

enum { CHUNKS_PER_TASK = 8, KIND_BITS = 4 };

_Static_assert(WASTE_KIND_COUNT <= 1 << KIND_BITS, "a tally's key has room for its kind");

typedef void Visit(Worker *worker, const Subject *subject);

typedef struct {
    Scan *scan;
    Visit *visit;
    bool is_first;
} Pass;

static void add_tally(Worker *worker, Tally more) {
    uint64_t key = (uint64_t)more.owner << 32 | (uint32_t)(more.klass << KIND_BITS | more.kind),
             place = map_get(&worker->places, key);
    if (place == MAP_MISSING) {
        map_put(&worker->places, key, worker->tallies.count);
        ARRAY_PUSH(&worker->tallies, more);
        return;
    }
    Tally *tally = &worker->tallies.items[place];
    tally->objects += more.objects;
    tally->bytes += more.bytes;
    if (more.example_weight < tally->example_weight ||
        (more.example_weight == tally->example_weight && more.example > tally->example))
        return;
    tally->example = more.example;
    tally->example_weight = more.example_weight;
}

void scan_charge(Worker *worker, WasteKind kind, ObjectIndex object, ClassIndex klass, uint64_t bytes,
                 uint64_t weight) {
    add_tally(worker, (Tally){kind, owners_find(worker->scan->owners, object, worker->number), klass, object,
                              1, bytes, weight});
}

bool scan_read_head(Worker *worker, const Subject *subject, HprofItem *item) {
    const HprofFile *dump = worker->window.file;
    HprofCursor cursor = {.window = &worker->window, .offset = subject->offset, .end = dump->size};
    return subject->offset > 0 && hprof_next(&cursor, dump->id_bytes, item);
}

const uint8_t *scan_read_fields(Worker *worker, const Subject *subject) {
    HprofItem item;
    bool is_whole = scan_read_head(worker, subject, &item) && item.tag == HPROF_INSTANCE &&
                    item.length >= subject->plan->record_bytes;
    return is_whole ? hprof_window_at(&worker->window, item.contents, subject->plan->record_bytes) : NULL;
}

static void examine(Worker *worker, const Subject *subject) {
    Treatment treatment = subject->plan->treatment;
    if (treatment == AS_PRIMITIVE_ARRAY || treatment == AS_OBJECT_ARRAY)
        arrays_examine(worker, subject);
    else
        instances_examine(worker, subject);
}

static void charge_weakly_held(Worker *worker, const Subject *subject, uint64_t level) {
    static const WasteKind KINDS[] = {[REACH_SOFT] = WASTE_SOFT_REFERENCES,
                                      [REACH_WEAK] = WASTE_WEAK_REFERENCES,
                                      [REACH_FINAL] = WASTE_FINALIZER_BACKLOG};
    if (level >= COUNT_OF(KINDS)) return;
    bool is_referent = heap_get(worker->query->heap, COLUMN_HOLDER_LABEL, subject->object) == level;
    scan_charge(worker, KINDS[level], subject->object, NO_CLASS, subject->shallow, is_referent);
}

static void visit_chunks(void *context, size_t task, unsigned number) {
    const Pass *pass = context;
    Worker *worker = &pass->scan->workers[number];
    const Heap *heap = worker->query->heap;
    uint64_t classes[CHUNK_VALUES], levels[CHUNK_VALUES], offsets[CHUNK_VALUES];
    for (uint64_t chunk = task * CHUNKS_PER_TASK;
         chunk < (task + 1) * CHUNKS_PER_TASK && !query_is_cancelled(worker->query); chunk++) {
        size_t count = column_read(&heap->columns[COLUMN_CLASS], chunk, classes);
        column_read(&heap->columns[COLUMN_REACHABILITY], chunk, levels);
        if (pass->is_first) column_read(&heap->columns[COLUMN_OFFSET], chunk, offsets);
        for (size_t i = 0; i < count; i++) {
            if (classes[i] >= heap->classes.count || levels[i] == REACH_NONE) continue;
            const Plan *plan = &pass->scan->plans[classes[i]];
            if (!pass->is_first && plan->treatment != AS_STRING && plan->treatment != AS_PRIMITIVE_ARRAY)
                continue;
            ObjectIndex object = (ObjectIndex)(chunk * CHUNK_VALUES + i);
            Subject subject = {object,
                               heap_get_object(heap, COLUMN_HOLDER, object),
                               (ClassIndex)classes[i],
                               plan,
                               pass->is_first ? offsets[i] : 0,
                               heap_get(heap, COLUMN_SHALLOW, object)};
            if (pass->is_first) arrays_weigh_header(worker, &subject);
            if (levels[i] == REACH_STRONG)
                pass->visit(worker, &subject);
            else if (pass->is_first)
                charge_weakly_held(worker, &subject, levels[i]);
        }
        query_advance(worker->query, count);
    }
    duplicates_admit(worker);
}

static void run_pass(Scan *scan, const char *label, Visit *visit) {
    const Heap *heap = scan->query->heap;
    query_begin_step(scan->query, label, heap->object_count);
    workers_run(heap->threads, heap->columns[COLUMN_CLASS].chunk_count / CHUNKS_PER_TASK + 1, visit_chunks,
                &(Pass){scan, visit, visit == examine});
}

static void charge_direct_buffers(Worker *worker) {
    NativeMemory memory = native_memory_find(worker->query);
    for (const NativeBlock *block = memory.items; block < memory.items + memory.count; block++)
        if (block->kind == NATIVE_DIRECT && block->bytes > 0)
            scan_charge(worker, WASTE_DIRECT_BUFFERS, block->object, NO_CLASS, block->bytes, block->bytes);
    free(memory.items);
}

static int compare_findings(const void *left_item, const void *right_item) {
    const WasteFinding *left = left_item, *right = right_item;
    return left->bytes != right->bytes ? COMPARE(right->bytes, left->bytes)
           : left->kind != right->kind ? COMPARE(left->kind, right->kind)
                                       : COMPARE(left->example, right->example);
}

static bool looks_redacted(const Scan *scan) {
    uint64_t strings = 0, blank_strings = 0;
    for (const Worker *worker = scan->workers; worker < scan->workers + scan->query->heap->threads;
         worker++) {
        strings += worker->strings;
        blank_strings += worker->blank_strings;
    }
    return blank_strings > strings / 2;
}

static void conclude(Scan *scan, Waste *waste) {
    const Heap *heap = scan->query->heap;
    Worker *first = scan->workers;
    for (const Worker *worker = first; worker < first + heap->threads; worker++) {
        for (size_t i = 0; worker != first && i < worker->tallies.count; i++)
            add_tally(first, worker->tallies.items[i]);
        waste->compact_header_bytes += worker->compact_header_bytes;
        if (worker->window.failure.kind != ERROR_NONE) query_fail(scan->query, &worker->window.failure);
    }
    for (const Tally *tally = first->tallies.items; tally < first->tallies.items + first->tallies.count;
         tally++) {
        const Class *klass = tally->klass == NO_CLASS ? NULL : &heap->classes.items[tally->klass];
        // Nobody can change what only the VM holds, such as its archive of shared objects.
        if (tally->kind < WASTE_SAVING_COUNT && !owners_is_named(tally->owner)) continue;
        if (waste->is_redacted && klass && scan->plans[tally->klass].treatment == AS_PRIMITIVE_ARRAY)
            continue;
        // `redact` moves the elements of plain arrays to the front.
        if (waste->is_redacted && tally->kind == WASTE_ZERO_TAILED_ARRAYS) continue;
        ARRAY_PUSH(&waste->findings, (WasteFinding){tally->kind, owners_name(scan->owners, tally->owner),
                                                    klass ? klass->name : NULL, NULL, tally->objects,
                                                    tally->bytes, tally->example});
    }
    instances_conclude(scan, waste);
    if (heap->summary.header_bytes <= COMPACT_HEADER_BYTES) waste->compact_header_bytes = 0;
    ARRAY_SORT(&waste->findings, compare_findings);
}

static void start(Scan *scan, Query *query) {
    const Heap *heap = query->heap;
    *scan = (Scan){.query = query,
                   .plans = memory_new(heap->classes.count, sizeof(Plan)),
                   .owners = owners_create(query),
                   .workers = memory_new(heap->threads, sizeof(Worker)),
                   .marks = pages_new(heap->object_count, sizeof(uint32_t))};
    for (unsigned i = 0; i < heap->threads; i++)
        scan->workers[i] = (Worker){scan, query, i, .window.file = query_dump(query),
                                    .censuses = memory_new(heap->classes.count, sizeof(Census))};
    instances_plan(scan);
    duplicates_start(scan);
}

static void finish(Scan *scan) {
    for (Worker *worker = scan->workers; worker < scan->workers + scan->query->heap->threads; worker++) {
        hprof_window_destroy(&worker->window);
        map_destroy(&worker->places);
        arena_destroy(&worker->arena);
        free(worker->tallies.items);
        free(worker->censuses);
    }
    owners_destroy(scan->owners);
    pages_free(scan->groups);
    pages_free(scan->marks);
    free(scan->workers);
    free(scan->plans);
}

Waste waste_find(Query *query) {
    Scan scan;
    start(&scan, query);
    run_pass(&scan, "Looking for waste", examine);
    Waste waste = {.is_redacted = looks_redacted(&scan)};
    if (!waste.is_redacted) {
        run_pass(&scan, "Comparing strings", duplicates_group_string);
        run_pass(&scan, "Counting duplicates", duplicates_charge);
    }
    charge_direct_buffers(scan.workers);
    conclude(&scan, &waste);
    finish(&scan);
    return waste;
}
