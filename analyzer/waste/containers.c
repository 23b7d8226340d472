// Collections that take more room than their elements need, and hash maps whose keys collide.
#include "analyzer/waste/scan.h"

#include "analyzer/heap/values.h"

enum {
    WHOLLY = 100,
    LEAST_COLLIDING = 16,
    MOST_WRAPPERS = 8,
    // The reference fields of List.of(x) and Set.of(x), and of Map.of(k, v) with its cached views.
    SINGLE_LIST_FIELDS = 2,
    SINGLE_MAP_FIELDS = 4,
};

// A collection's own parts.
typedef struct {
    ObjectIndex table, node; // NO_OBJECT if it has none; of several nodes, the first
    uint64_t slots, used_slots;
    bool has_cells;   // a concurrent map's counters
    bool is_resizing; // and has two tables
} Parts;

static Parts find_parts(const Worker *worker, ObjectIndex collection) {
    const Heap *heap = worker->query->heap;
    Parts parts = {.table = NO_OBJECT, .node = NO_OBJECT};
    Edges edges = heap_edges(heap, collection);
    for (uint64_t edge = edges.first; edge < edges.end; edge++) {
        ObjectIndex target = heap_target(heap, edge);
        const Plan *plan = scan_plan(worker, target);
        bool is_array = plan->treatment == AS_OBJECT_ARRAY;
        if (!is_array && plan->shape.kind != COLLECTION_NODE) continue;
        if (collection_role(heap, collection, false, heap_slot(heap, edge), target) != ROLE_PART) {
            parts.has_cells |= is_array;
        } else if (!is_array) {
            parts.node = target;
        } else if (heap_above(heap, COLUMN_HOLDER, target) == collection) {
            parts.is_resizing |= parts.table != NO_OBJECT;
            parts.table = target;
        }
    }
    if (parts.table == NO_OBJECT) return parts;
    edges = collection_array_edges(heap, parts.table);
    parts.slots = heap_get(heap, COLUMN_LENGTH, parts.table);
    parts.used_slots = edges.end - edges.first;
    if (parts.used_slots > 0 && scan_plan(worker, collection)->shape.kind == COLLECTION_MAP)
        parts.node = heap_target(heap, edges.first);
    return parts;
}

// Negative if it cannot be told.
static int64_t find_size(Worker *worker, const Subject *subject, const Parts *parts) {
    const Plan *plan = subject->plan;
    if (plan->size_at == NO_FIELD) return plan->shape.start ? (int64_t)parts->used_slots : -1;
    const uint8_t *fields = scan_read_fields(worker, subject);
    if (!fields) return -1;
    int64_t size = values_integer(plan->size_type,
                                  hprof_value(fields + plan->size_at, HPROF_TYPES[plan->size_type].bytes));
    bool is_plausible = size >= (int64_t)parts->used_slots && (size > 0 || parts->node == NO_OBJECT);
    if (is_plausible && !parts->has_cells) return size;
    // The field has only a part of the count, or was blanked.
    owners_lock(worker->scan->owners);
    uint64_t count = collection_visit(worker->query, subject->object, NULL, NULL);
    owners_unlock(worker->scan->owners);
    return (int64_t)count;
}

// What the program sees is the outermost wrapper, such as a HashSet around its map. Adds their sizes.
static ObjectIndex find_outermost(const Worker *worker, ObjectIndex collection, uint64_t *bytes) {
    const Heap *heap = worker->query->heap;
    for (unsigned depth = 0; depth < MOST_WRAPPERS; depth++) {
        ObjectIndex holder = heap_above(heap, COLUMN_HOLDER, collection);
        const Plan *plan = holder == NO_OBJECT ? NULL : scan_plan(worker, holder);
        if (!plan || !is_collection(plan->shape.kind) || !plan->is_platform ||
            !role_leads_inside(collection_role(
                heap, holder, false, (Slot)heap_get(heap, COLUMN_HOLDER_LABEL, collection), collection)))
            break;
        *bytes += heap_get(heap, COLUMN_SHALLOW, holder);
        collection = holder;
    }
    return collection;
}

static uint64_t slots_needed(const CollectionShape *shape, uint64_t size) {
    // A ring buffer keeps one slot free, and a hash table's length is a power of two.
    if (shape->fill == WHOLLY) return size + (shape->start != NO_FIELDS);
    uint64_t slots = 1;
    while (slots * shape->fill < size * WHOLLY) slots *= 2;
    return slots;
}

void containers_examine(Worker *worker, const Subject *subject) {
    const Heap *heap = worker->query->heap;
    const CollectionShape *shape = &subject->plan->shape;
    Parts parts = find_parts(worker, subject->object);
    int64_t size = parts.is_resizing ? -1 : find_size(worker, subject, &parts);
    if (size < 0 || size > UINT32_MAX) return;
    uint64_t table_bytes = heap_get(heap, COLUMN_SHALLOW, parts.table),
             bytes = subject->shallow + table_bytes;
    ObjectIndex outer = find_outermost(worker, subject->object, &bytes);
    CollectionKind outer_kind = scan_plan(worker, outer)->shape.kind;
    uint64_t needed = slots_needed(shape, (uint64_t)size), kept = 0;
    WasteKind kind;
    // A subclass is more than a collection, and cannot be replaced.
    if (size == 0 && subject->plan->is_platform) {
        kind = WASTE_EMPTY_COLLECTIONS;
    } else if (size == 1 && subject->plan->is_platform && outer_kind != COLLECTION_QUEUE) {
        kind = WASTE_SINGLE_COLLECTIONS;
        bytes += heap_get(heap, COLUMN_SHALLOW, parts.node);
        uint64_t fields = outer_kind == COLLECTION_MAP ? SINGLE_MAP_FIELDS : SINGLE_LIST_FIELDS;
        kept = round_up(heap->summary.header_bytes + fields * heap->summary.reference_bytes,
                        heap->summary.alignment);
    } else if (parts.slots >= 2 * needed) {
        kind = WASTE_UNDERFILLED_COLLECTIONS;
        bytes = table_bytes;
        kept = arrays_size(heap, HPROF_OBJECT, needed);
    } else {
        kind = WASTE_KIND_COUNT;
    }
    ClassIndex klass = heap_class_index(heap, outer);
    if (kind != WASTE_KIND_COUNT && bytes > kept)
        scan_charge(worker, kind, outer, klass, bytes - kept, bytes - kept);
    // Evenly spread keys would fill more than twice as many buckets.
    if (shape->fill < WHOLLY && size >= LEAST_COLLIDING &&
        parts.used_slots * 4 <= MIN((uint64_t)size, parts.slots)) {
        uint64_t empty_bytes = (parts.slots - parts.used_slots) * heap->summary.reference_bytes;
        if (empty_bytes > 0)
            scan_charge(worker, WASTE_COLLIDING_MAPS, outer, klass, empty_bytes, empty_bytes);
    }
}
