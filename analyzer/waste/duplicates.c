// Arrays and strings with equal contents. With 64 bits of hash, equal hashes are taken to mean that.
#include "analyzer/waste/scan.h"

#include "base/pages.h"

#include <xxhash.h>

void duplicates_start(Scan *scan) {
    uint64_t members = 0;
    for (ClassIndex i = 0; i < scan->query->heap->classes.count; i++)
        if (scan->plans[i].treatment == AS_STRING || scan->plans[i].treatment == AS_PRIMITIVE_ARRAY)
            members += scan->query->heap->classes.items[i].totals.instances;
    members = MIN(members, scan->query->heap->object_count);
    scan->group_capacity = MIN(members + members / 4 + 1, UINT32_MAX);
    scan->groups = pages_new(scan->group_capacity, sizeof *scan->groups);
}

static uint64_t first_place(const Scan *scan, uint64_t hash) {
    return (hash >> 32) * scan->group_capacity >> 32;
}

static void join(Scan *scan, ObjectIndex object, uint64_t hash) {
    uint64_t place = first_place(scan, hash);
    // Only a damaged index can fill the table.
    for (uint64_t tries = 0; tries < scan->group_capacity;
         tries++, place = place + 1 < scan->group_capacity ? place + 1 : 0) {
        Group *group = &scan->groups[place];
        uint64_t found = atomic_load_explicit(&group->hash, memory_order_relaxed);
        if (found == 0 && atomic_compare_exchange_strong(&group->hash, &found, hash)) found = hash;
        if (found != hash) continue;
        atomic_fetch_add_explicit(&group->count, 1, memory_order_relaxed);
        uint32_t first = atomic_load_explicit(&group->inverted_first, memory_order_relaxed);
        while (first < ~object && !atomic_compare_exchange_weak(&group->inverted_first, &first, ~object))
            continue;
        scan->marks[object] = (uint32_t)place + 1;
        return;
    }
}

void duplicates_apply(Worker *worker, ObjectIndex object, uint64_t hash) {
    if (worker->applicant_count == MOST_APPLICANTS) duplicates_admit(worker);
    __builtin_prefetch(&worker->scan->groups[first_place(worker->scan, hash)], 1);
    worker->applicants[worker->applicant_count++] = (Applicant){object, MAX(hash, 1)};
}

void duplicates_admit(Worker *worker) {
    for (unsigned i = 0; i < worker->applicant_count; i++)
        join(worker->scan, worker->applicants[i].object, worker->applicants[i].hash);
    worker->applicant_count = 0;
}

static ObjectIndex array_of(const Worker *worker, ObjectIndex string) {
    Edges edges = heap_edges(worker->query->heap, string);
    for (uint64_t edge = edges.first; edge < edges.end; edge++) {
        ObjectIndex target = heap_target(worker->query->heap, edge);
        if (scan_plan(worker, target)->treatment == AS_PRIMITIVE_ARRAY) return target;
    }
    return NO_OBJECT;
}

void duplicates_group_string(Worker *worker, const Subject *subject) {
    Scan *scan = worker->scan;
    if (subject->plan->treatment != AS_STRING) return;
    ObjectIndex array = array_of(worker, subject->object);
    uint32_t parts[] = {array == NO_OBJECT ? 0 : scan->marks[array], scan->marks[subject->object]};
    scan->marks[subject->object] = 0;
    if (parts[0]) duplicates_apply(worker, subject->object, XXH3_64bits(parts, sizeof parts));
}

void duplicates_charge(Worker *worker, const Subject *subject) {
    const Heap *heap = worker->query->heap;
    const Scan *scan = worker->scan;
    bool is_string = subject->plan->treatment == AS_STRING;
    if (!is_string && (subject->plan->treatment != AS_PRIMITIVE_ARRAY ||
                       scan_plan(worker, subject->holder)->treatment == AS_STRING))
        return;
    uint32_t mark = scan->marks[subject->object];
    const Group *group = mark ? &scan->groups[mark - 1] : NULL;
    ObjectIndex kept = group ? ~group->inverted_first : subject->object;
    if (kept == subject->object) return;
    uint64_t bytes = subject->shallow;
    // Strings may share their array already.
    ObjectIndex array = is_string ? array_of(worker, subject->object) : NO_OBJECT;
    if (array != NO_OBJECT && heap_above(heap, COLUMN_HOLDER, array) == subject->object &&
        array != array_of(worker, kept))
        bytes += heap_get(heap, COLUMN_SHALLOW, array);
    scan_charge(worker, is_string ? WASTE_DUPLICATE_STRINGS : WASTE_DUPLICATE_ARRAYS, subject->object,
                subject->klass, bytes, bytes * group->count);
}
