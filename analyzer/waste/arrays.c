// Arrays that are unused, wholly or from some point on. The others are hashed, to find their duplicates.
#include "analyzer/waste/scan.h"

#include "base/text.h"

#include <xxhash.h>

enum { BLOCK_BYTES = 64 * 1024, LEAST_TAIL_BYTES = 32, LEAST_TELLING_BYTES = 2 };

static uint64_t size_with_header(const Heap *heap, uint64_t header_bytes, HprofType type, uint64_t length) {
    uint64_t element_bytes = MAX(hprof_type_bytes(type, (unsigned)heap->summary.reference_bytes), 1);
    return round_up(round_up(header_bytes, element_bytes) + length * element_bytes, heap->summary.alignment);
}

uint64_t arrays_size(const Heap *heap, HprofType type, uint64_t length) {
    return size_with_header(heap, heap->summary.array_header_bytes, type, length);
}

// `used` counts the elements up to the last that is not zero.
static bool charge_zeros(Worker *worker, const Subject *subject, HprofType type, uint64_t length,
                         uint64_t used) {
    if (length == 0 || used > length / 2) return false;
    uint64_t saved =
        subject->shallow - (used ? MIN(arrays_size(worker->query->heap, type, used), subject->shallow) : 0);
    if (used > 0 && saved < LEAST_TAIL_BYTES) return false;
    scan_charge(worker, used ? WASTE_ZERO_TAILED_ARRAYS : WASTE_ZERO_FILLED_ARRAYS, subject->object,
                subject->klass, saved, saved);
    return true;
}

static size_t without_last_zeros(const uint8_t *bytes, size_t size) {
    while (size >= sizeof(uint64_t) && packed_word(bytes + size - sizeof(uint64_t)) == 0)
        size -= sizeof(uint64_t);
    while (size > 0 && bytes[size - 1] == 0) size--;
    return size;
}

// Redaction fills strings with zeros or question marks.
static bool is_blank(const uint8_t *bytes, size_t size) {
    while (size > 0 && (bytes[size - 1] == 0 || bytes[size - 1] == '?')) size--;
    return size == 0;
}

static void examine_primitives(Worker *worker, const Subject *subject, HprofType type) {
    HprofItem item;
    if (!scan_read_head(worker, subject, &item) || item.tag != HPROF_PRIMITIVE_ARRAY || item.type != type)
        return;
    bool is_text = scan_plan(worker, subject->holder)->treatment == AS_STRING;
    uint64_t element_bytes = HPROF_TYPES[type].bytes, size = item.length * element_bytes, used = 0,
             hash = type << 1 | is_text;
    for (uint64_t done = 0, part; done < size; done += part) {
        part = MIN(size - done, BLOCK_BYTES);
        const uint8_t *bytes = hprof_window_at(&worker->window, item.contents + done, part);
        if (!bytes) return;
        hash = XXH3_64bits_withSeed(bytes, part, hash);
        size_t filled = is_text ? 0 : without_last_zeros(bytes, part);
        if (filled) used = done + filled;
        if (!is_text || done > 0 || size < LEAST_TELLING_BYTES) continue;
        worker->strings++;
        worker->blank_strings += is_blank(bytes, part);
    }
    if (is_text ||
        !charge_zeros(worker, subject, type, item.length, (used + element_bytes - 1) / element_bytes))
        duplicates_apply(worker, subject->object, hash);
}

// A collection's array is judged with the collection, and the VM's own arrays not at all.
static bool is_exempt(const Worker *worker, const Subject *subject) {
    const Heap *heap = worker->query->heap;
    if (subject->holder == subject->object) return true;
    if (heap_is_class(heap, subject->holder)) {
        const Field *field =
            heap_slot_field(heap, subject->holder, heap_holder_slot(heap, subject->object)).field;
        return !field || field->name[0] == '<' || text_starts_with(field->name, "$class") ||
               text_starts_with(field->name, "$static");
    }
    return scan_plan(worker, subject->holder)->shape.kind &&
           role_leads_inside(collection_role(heap, subject->holder, false,
                                             heap_holder_slot(heap, subject->object), subject->object));
}

void arrays_weigh_header(Worker *worker, const Subject *subject) {
    const Heap *heap = worker->query->heap;
    HprofType type = heap->classes.items[subject->klass].element_type;
    if (!type) return;
    uint64_t length = heap_get(heap, COLUMN_LENGTH, subject->object);
    worker->compact_header_bytes +=
        subject->shallow -
        MIN(size_with_header(heap, COMPACT_ARRAY_HEADER_BYTES, type, length), subject->shallow);
}

void arrays_examine(Worker *worker, const Subject *subject) {
    const Heap *heap = worker->query->heap;
    HprofType type = heap->classes.items[subject->klass].element_type;
    uint64_t length = heap_get(heap, COLUMN_LENGTH, subject->object);
    if (is_exempt(worker, subject)) return;
    if (type != HPROF_OBJECT) {
        examine_primitives(worker, subject, type);
        return;
    }
    Edges edges = collection_array_edges(heap, subject->object);
    charge_zeros(worker, subject, type, length,
                 edges.first < edges.end ? heap_slot(heap, edges.end - 1) - SLOT_FIRST + 1 : 0);
}
